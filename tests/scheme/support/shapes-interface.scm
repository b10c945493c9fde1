(import (scheme base))
(export make-rectangle area shouted)
