# SPDX-License-Identifier: MIT
# Turns `cuobjdump -res-usage` and then `cuobjdump -elf` of one cubin into the lines of facts.jq.

function number(text,    value, i) {
	sub(/^0x/, "", text)
	for (i = 1; i <= length(text); i++)
		value = value * 16 + index("0123456789abcdef", substr(text, i, 1)) - 1
	return value + 0
}

function shape() {
	return number($2) "," number($3) "," number($4)
}

function read_usage(    i, pair) {
	for (i = 1; i <= NF; i++) {
		split($i, pair, ":")
		usage[owner, pair[1]] = pair[2]
	}
}

function read_attribute() {
	if (attribute ~ /^EIATTR_KPARAM_INFO/)
		print kernel, "arg", number($7), number($10), number($13)
	else if (attribute == "EIATTR_CBANK_PARAM_SIZE")
		arg_bytes[kernel] = number($2)
	else if (attribute == "EIATTR_PARAM_CBANK")
		print kernel, "arg_bank_offset", number($3) % 65536
	else if (attribute == "EIATTR_NUM_BARRIERS")
		barriers[kernel] = number($2)
	else if (attribute == "EIATTR_MAX_THREADS")
		print kernel, "max_block_threads", number($2) * number($3) * number($4)
	else if (attribute == "EIATTR_REQNTID")
		print kernel, "required_block", shape()
	else if (attribute == "EIATTR_CTA_PER_CLUSTER")
		print kernel, "cluster", shape()
	else if (attribute == "EIATTR_MAX_CLUSTER_RANK")
		print kernel, "max_cluster_blocks", number($2)
}

# index value size info other section name
function read_symbol(    type, in_section) {
	type = number($4) % 16
	in_section = section_names[number($6)]
	if (type == 2 && int(number($5) / 16) % 2 && number($6))
		kernels[$7] = 1
	if ((type == 1 || type == 13) && in_section ~ /^\.nv\.(global(\.init)?|constant[0-9]+)$/)
		print "global", $7, number($3),
			in_section ~ /constant/ ? "constant" : int(number($5) / 4) % 2 ? "managed" : "device"
}

function print_kernel(name,    bank, key) {
	print name, "arg_bytes", arg_bytes[name] + 0
	print name, "registers", usage[name, "REG"]
	print name, "barriers", barriers[name] + 0
	print name, "shared_bytes", usage[name, "SHARED"]
	print name, "code_bytes", section_sizes[".text." name]
	print name, "private_bytes",
		usage[name, "STACK"] == "UNKNOWN" ? "unbounded" : usage[name, "STACK"] + usage[name, "LOCAL"]
	for (bank = 0; bank < 18; bank++) {
		key = "CONSTANT[" bank "]"
		if ((name, key) in usage)
			print name, "bank", bank, usage[name, key]
		else if (("", key) in usage)
			print name, "bank", bank, usage["", key]
	}
}

/^ Function / { owner = substr($2, 1, length($2) - 1) }
/^  (GLOBAL|REG):/ { read_usage() }

/^64.?bit (elf|ELF):/ { sub(/.* sm=/, ""); sub(/,.*/, ""); print "target", "sm_" $0 }
/^(\.|Sections:)/ { part = $1 == ".section" ? $2 : $1; kernel = substr(part, length(".nv.info.") + 1) }
part == "Sections:" && NF >= 10 && $1 ~ /^[0-9a-f]+$/ {
	section_names[number($1)] = $NF
	section_sizes[$NF] = number($3)
}
part == ".symtab" && NF == 7 && $1 != "index" { read_symbol() }
part ~ /^\.nv\.info\./ && $1 == "Attribute:" { attribute = $2 }
part ~ /^\.nv\.info\./ && $1 == "Value:" && kernel in kernels { read_attribute() }
part ~ /^\.text\./ && $1 ~ /^bar/ { sub(/^bar *= */, ""); barriers[substr(part, length(".text.") + 1)] = $1 + 0 }
part ~ /^\.rela?\.(text|nv\.constant|nv\.global)/ && /^0x.* R_CUDA/ {
	if ($2 ~ /^R_CUDA/)
		$2 = "nameless " $2
	$0 = $0
	print "relocation", $2, $3, number($4)
}

END {
	for (name in kernels)
		print_kernel(name)
}
