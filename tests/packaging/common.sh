# Shared by the scripts of this folder. They work in a scratch folder, outside the source tree.
set -euxo pipefail
source_root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# check_output MARK FILE COMMAND...: the command prints the lines after "MARK Output:" in the file.
check_output() {
  "${@:3}" | diff <(sed "1,\\|^$1 Output:|d; s|^$1 ||" "$2") -
}

# The program under this prefix does its main job, with nothing from the environment.
check_program() {
  local example=$1/share/doc/mtvm/examples/search.scm
  check_output ';;' "$example" env -i "$1/bin/mtvm" run --distributed --frames 16 "$example"
}

# check_examples SOURCE-FOLDER BUILD-FOLDER
check_examples() {
  check_output // "$1/machine.cpp" "$2/machine"
  check_output // "$1/pager.cpp" "$2/pager"
}
