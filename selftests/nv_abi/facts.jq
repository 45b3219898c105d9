# SPDX-License-Identifier: MIT
# Turns `rig inspect --json` of a cubin into one line for each fact that cuobjdump also gives.
"target \(.target)",
(.kernels[] | "\(.name) " + (
	(("arg_bytes", "registers", "barriers", "shared_bytes", "code_bytes", "max_block_threads",
	  "max_cluster_blocks") as $key | .[$key] | values | "\($key) \(.)"),
	(("required_block", "cluster") as $key | .[$key] | values | "\($key) \(map(tostring) | join(","))"),
	"private_bytes \(if .unbounded_stack then "unbounded" else .private_bytes end)",
	(select(.args != []) | "arg_bank_offset \(.arg_bank_offset)"),
	(.args | to_entries[] | "arg \(.key) \(.value.offset) \(.value.size)"),
	(.constant_banks[] | "bank \(.bank) \(.size)"))),
(.globals[] | "global \(.name) \(.size) \(.space)"),
(.relocations[] | "relocation \(.symbol | sub("^$"; "nameless")) \(.type_name) \(.addend)")
