// Runs of instructions that the evaluator does with one dispatch.

MTVM_FUSION(Move, Move)
