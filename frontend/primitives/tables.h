// One line for each file of primitives in this folder, which defines
// `vm::PrimitiveTable NAME_primitives()` in mtvm::frontend.
MTVM_PRIMITIVES(paging)
MTVM_PRIMITIVES(eval)
MTVM_PRIMITIVES(read)
MTVM_PRIMITIVES(host)
