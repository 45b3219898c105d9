# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# write_output GPU FILE: what a kernel with shared memory and barriers makes of some fixed bytes.
write_output() {
	local kernels=lib/cli/check/kernels.fatbin

	build/rig run --device "$1" "$kernels" block_sum --grid 4 --block 128 "in:$kernels" "out:$2:16"
}
