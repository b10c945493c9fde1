// Keeps the target non-empty; delete with the layer's first source file.
