// The instructions that our thunks are made of, as text. They change no register that can hold an argument.
// The spare register, r11 or x16, carries one word from a jump to a thunk.
#pragma once

#ifdef __x86_64__

#define OPENCUDART_LANDING_PAD "endbr64\n"
#define OPENCUDART_NUMBER_AND_SKIP "mov $.Lnumber, %r11d\njmp 1f\n"
#define OPENCUDART_STORE_SPARE_REGISTER(variable) \
  "mov " #variable "@gottpoff(%rip), %r10\nmov %r11, %fs:(%r10)\n"
#define OPENCUDART_JUMP_THROUGH(pointer) "jmp *" #pointer "(%rip)\n"
#define OPENCUDART_JUMP_THROUGH_SECOND_WORD "jmp *8(%r11)\n"
#define OPENCUDART_ASK_AND_JUMP(decide)                                  \
  "mov (%rsp), %rdx\npush %rsi\n.cfi_adjust_cfa_offset 8\ncall " #decide \
  "\n"                                                                   \
  "pop %rsi\n.cfi_adjust_cfa_offset -8\nmov %rdx, %rdi\njmp *%rax\n"

#else

// Jumps go through x17, since a function's landing pad admits only those through x16 and x17.
#define OPENCUDART_LANDING_PAD "bti c\n"
#define OPENCUDART_NUMBER_AND_SKIP "mov x16, #.Lnumber\nb 1f\n"
#define OPENCUDART_STORE_SPARE_REGISTER(variable)                                \
  "adrp x17, :gottprel:" #variable "\nldr x17, [x17, #:gottprel_lo12:" #variable \
  "]\n"                                                                          \
  "mrs x15, tpidr_el0\nstr x16, [x15, x17]\n"
#define OPENCUDART_JUMP_THROUGH(pointer) \
  "adrp x17, " #pointer "\nldr x17, [x17, #:lo12:" #pointer "]\nbr x17\n"
#define OPENCUDART_JUMP_THROUGH_SECOND_WORD "ldr x17, [x16, #8]\nbr x17\n"
#define OPENCUDART_ASK_AND_JUMP(decide)                                                                \
  "mov x2, x30\nstp x1, x30, [sp, #-16]!\n.cfi_adjust_cfa_offset 16\n.cfi_offset x30, -8\nbl " #decide \
  "\n"                                                                                                 \
  "mov x17, x0\nmov x0, x1\nldp x1, x30, [sp], #16\n.cfi_adjust_cfa_offset -16\n.cfi_restore x30\nbr x17\n"

#endif
