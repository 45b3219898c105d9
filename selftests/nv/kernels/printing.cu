// SPDX-License-Identifier: MIT
#include <stdio.h>

extern "C" __global__ void greet(void)
{
	printf("hello\n");
}
