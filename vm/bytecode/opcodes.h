// The instruction set: MTVM_OPCODE(name, format, primitive), each with its effect.
//
// The first four letters of a format are the fields a, b, c and d: `w` is a register that is
// written, `r` one that is read, `n` a number, `-` unused. Each letter after them is a Feature
// (opcode.h).
//
// An instruction that names a primitive does what that does. Its step (vm/evaluator/steps/) is
// the common case, and the primitive is called for the rest, errors included. If its operands are
// all registers, naming the primitive is enough for the compiler to use it.

// clang-format off
MTVM_OPCODE(Move,             "wr--",     "")   // r[a] = r[b]
MTVM_OPCODE(Constant,         "w---v",    "")   // r[a] = wide
MTVM_OPCODE(LongConstant,     "w---k",    "")   // r[a] = data
MTVM_OPCODE(Global,           "w---g",    "")   // r[a] = cell, which must be bound
MTVM_OPCODE(SetGlobal,        "rn--g",    "")   // cell = r[a]; it must be bound unless b is 1
MTVM_OPCODE(Load,             "wr--i",    "")   // r[a] = heap[r[b] + wide], unchecked
MTVM_OPCODE(Store,            "rr--i",    "")   // heap[r[a] + wide] = r[b], unchecked
MTVM_OPCODE(Initialize,       "rr--i",    "")   // Store, to an object made since the last safe point
MTVM_OPCODE(Clear,            "n---i",    "")   // r[a + n] = 0 for each bit n of wide
MTVM_OPCODE(Nothing,          "----",     "")   // Pads

// r[a] = a new object with tag b and the data as its header; the listed registers start it.
MTVM_OPCODE(Make,             "wnn-kl",   "")
MTVM_OPCODE(Make1,            "wnn-kl",   "")   // Make, of exactly that many fields
MTVM_OPCODE(Make2,            "wnn-kl",   "")
MTVM_OPCODE(Make3,            "wnn-kl",   "")
MTVM_OPCODE(Make4,            "wnn-kl",   "")

// r[a] = primitive(r[b], r[c]), or primitive(r[a], r[b], r[c]) for those that write no register.
MTVM_OPCODE(Cons,             "wrr-",     "cons")
MTVM_OPCODE(Car,              "wr--",     "car")
MTVM_OPCODE(Cdr,              "wr--",     "cdr")
MTVM_OPCODE(Caar,             "wr--",     "caar")
MTVM_OPCODE(Cadr,             "wr--",     "cadr")
MTVM_OPCODE(Cdar,             "wr--",     "cdar")
MTVM_OPCODE(Cddr,             "wr--",     "cddr")
MTVM_OPCODE(SetCar,           "rr--",     "set-car!")
MTVM_OPCODE(SetCdr,           "rr--",     "set-cdr!")
MTVM_OPCODE(Add,              "wrr-",     "+")
MTVM_OPCODE(AddConstant,      "wr--v",    "+")  // r[a] = r[b] + wide, a fixnum
MTVM_OPCODE(Subtract,         "wrr-",     "-")
MTVM_OPCODE(Multiply,         "wrr-",     "*")
MTVM_OPCODE(Divide,           "wrr-",     "/")
MTVM_OPCODE(Quotient,         "wrr-",     "quotient")
MTVM_OPCODE(Remainder,        "wrr-",     "remainder")
MTVM_OPCODE(Modulo,           "wrr-",     "modulo")
MTVM_OPCODE(VectorLength,     "wr--",     "vector-length")
MTVM_OPCODE(VectorRef,        "wrr-",     "vector-ref")
MTVM_OPCODE(VectorRefAt,      "wr--v",    "vector-ref")   // The index is wide.
MTVM_OPCODE(VectorSet,        "rrr-",     "vector-set!")
MTVM_OPCODE(VectorSetAt,      "rr--v",    "vector-set!")  // The index is wide, the value r[b].
MTVM_OPCODE(StringLength,     "wr--",     "string-length")
MTVM_OPCODE(StringRef,        "wrr-",     "string-ref")
MTVM_OPCODE(ByteRef,          "wrr-",     "bytevector-u8-ref")
MTVM_OPCODE(ByteSet,          "rrr-",     "bytevector-u8-set!")
MTVM_OPCODE(CharacterCode,    "wr--",     "char->integer")
MTVM_OPCODE(RecordRef,        "wr--vk",   "%record-ref")  // The index is wide, the header the data.
MTVM_OPCODE(RecordSet,        "rr--vk",   "%record-set!") // Likewise; the value is r[b].
MTVM_OPCODE(Primitive1,       "wr--p",    "")   // r[a] = primitive(r[b])
MTVM_OPCODE(Primitive2,       "wrr-p",    "")   // r[a] = primitive(r[b], r[c])
MTVM_OPCODE(Primitive3,       "wrrrp",    "")   // r[a] = primitive(r[b], r[c], r[d])
MTVM_OPCODE(PrimitiveN,       "wnn-p",    "")   // r[a] = primitive(the c registers from r[b])

// Branches on primitive(r[a]), primitive(r[a], r[b]) or primitive(r[a], small).
MTVM_OPCODE(IfFalse,          "r--nj",    "not")
MTVM_OPCODE(IfNull,           "r--nj",    "null?")
MTVM_OPCODE(IfPair,           "r--nj",    "pair?")
MTVM_OPCODE(IfSymbol,         "r--nj",    "symbol?")
MTVM_OPCODE(IfCharacter,      "r--nj",    "char?")
MTVM_OPCODE(IfProcedure,      "r--nj",    "procedure?")
MTVM_OPCODE(IfNumber,         "r--nj",    "number?")
MTVM_OPCODE(IfVector,         "r--nj",    "vector?")
MTVM_OPCODE(IfEven,           "r--nj",    "even?")
MTVM_OPCODE(IfRecord,         "r--njk",   "%record?")     // The header is the data.
MTVM_OPCODE(IfSame,           "rr-nj",    "eq?")
MTVM_OPCODE(IfSameAs,         "r--njk",   "eq?")          // Compares r[a] with the data.
MTVM_OPCODE(IfEqv,            "rr-nj",    "eqv?")
MTVM_OPCODE(IfAlike,          "rr-nj",    "equal?")
MTVM_OPCODE(IfSameCharacter,  "rr-nj",    "char=?")
MTVM_OPCODE(IfEqual,          "rr-nj",    "=")
MTVM_OPCODE(IfLess,           "rr-nj",    "<")
MTVM_OPCODE(IfAtMost,         "rr-nj",    "<=")
MTVM_OPCODE(IfEqualTo,        "r--nsj",   "=")
MTVM_OPCODE(IfBelow,          "r--nsj",   "<")
MTVM_OPCODE(IfAbove,          "r--nsj",   ">")
MTVM_OPCODE(IfNotAbove,       "r--nsj",   "<=")
MTVM_OPCODE(IfNotBelow,       "r--nsj",   ">=")

MTVM_OPCODE(Jump,             "----Jx",   "")   // pc += offset
MTVM_OPCODE(FarJump,          "----tx",   "")   // pc = wide. Like every `t`, it may leave the page.
MTVM_OPCODE(Loop,             "----J",    "")   // Jumps, unless the machine needs attention.
MTVM_OPCODE(SafePoint,        "wn--kc",   "")   // Gives that attention: a Call to nothing.

// A call puts the data, a ReturnWord, in r[a], and starts the callee's record after it, where the
// b arguments are. The result replaces the return word. A tail call's arguments start at r[0].
MTVM_OPCODE(Call,             "wn--tkc",  "")   // Calls a body; b includes its closure, if any.
MTVM_OPCODE(CallClosure,      "wnr-kc",   "")   // Calls r[c].
MTVM_OPCODE(TailCall,         "-n--tx",   "")   // Goes to a body, keeping the record.
MTVM_OPCODE(TailCallClosure,  "-nr-x",    "")   // Likewise, to r[c].
MTVM_OPCODE(Return,           "r---x",    "")   // Returns r[a].
MTVM_OPCODE(Underflow,        "----x",    "")   // Returns r[0] from the first record of a page.

// Never run: it describes the clause whose body follows, and closures point at it. A call with `a`
// arguments goes straight to the body. b is a Convention, the data the number of arguments
// required, and wide the next clause's Entry, or 0. With more than max_register_arguments
// parameters, the body gets one vector of them.
MTVM_OPCODE(Entry,            "nn--tk",   "")
// clang-format on
