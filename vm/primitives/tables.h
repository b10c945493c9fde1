// One line for each file of primitives, which defines `PrimitiveTable NAME_primitives()`.
