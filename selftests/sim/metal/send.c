// SPDX-License-Identifier: MIT
/*
 * objc_msgSend(), which as on a Mac finds the method and jumps to it with the caller's registers
 * and stack. A call through the wrong type therefore goes as wrong here as it would there.
 */
#include "metal/runtime.h"

#if defined(__x86_64__)
#define SENDER(name, skipped, in_memory)                                                      \
	__asm__(".pushsection .text\n.globl " name "\n.type " name ", @function\n" name ":\n" \
		"push %rax; push %r9; push %r8; push %rcx; push %rdx; push %rsi; push %rdi\n" \
		"lea 8*" skipped "(%rsp), %rdi; mov $6-" skipped ", %esi; mov $" in_memory    \
		", %edx\n"                                                                    \
		"call resolve_message; mov %rax, %r11\n"                                      \
		"pop %rdi; pop %rsi; pop %rdx; pop %rcx; pop %r8; pop %r9; pop %rax\n"        \
		"jmp *%r11\n.popsection")

SENDER("objc_msgSend", "0", "0");
SENDER("objc_msgSend_stret", "1", "1");
#elif defined(__aarch64__)
__asm__(".pushsection .text\n.globl objc_msgSend\n.type objc_msgSend, %function\nobjc_msgSend:\n"
	"stp x0, x1, [sp, -80]!; stp x2, x3, [sp, 16]; stp x4, x5, [sp, 32]\n"
	"stp x6, x7, [sp, 48]; stp x8, x30, [sp, 64]\n"
	"mov x0, sp; mov x1, 8; mov x2, 0; bl resolve_message; mov x16, x0\n"
	"ldp x8, x30, [sp, 64]; ldp x6, x7, [sp, 48]\n"
	"ldp x4, x5, [sp, 32]; ldp x2, x3, [sp, 16]; ldp x0, x1, [sp], 80\n"
	"br x16\n.popsection");
#endif
