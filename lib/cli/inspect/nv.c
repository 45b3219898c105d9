// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include <rig/nv_abi.h>

#include "inspect.h"

struct kernel_of {
	const struct rig_cubin *cubin;
	uint32_t index;
};

static json_t *describe_arg(const void *context, uint32_t index)
{
	const struct kernel_of *kernel = context;
	struct rig_cubin_arg arg = { .size = sizeof(arg) };

	if (rig_cubin_get_arg(kernel->cubin, kernel->index, index, &arg))
		return NULL;
	return json_pack("{sI sI}", "offset", (json_int_t)arg.offset, "size",
			 (json_int_t)arg.bytes);
}

static json_t *describe_banks(const struct kernel_of *kernel)
{
	struct rig_cubin_bank bank = { .size = sizeof(bank) };
	json_t *banks = json_array();

	for (int number = 0; number < RIG_CUBIN_BANK_COUNT; number++) {
		if (rig_cubin_get_bank(kernel->cubin, kernel->index, number, &bank))
			continue;
		if (json_array_append_new(banks, json_pack("{si sI sI}", "bank", number, "offset",
							   (json_int_t)bank.offset, "size",
							   (json_int_t)bank.bytes))) {
			json_decref(banks);
			return NULL;
		}
	}
	return banks;
}

static json_t *describe_kernel(const void *cubin, uint32_t index)
{
	struct rig_cubin_kernel kernel = { .size = sizeof(kernel) };
	const struct kernel_of of = { cubin, index };

	if (rig_cubin_get_kernel(cubin, index, &kernel))
		return NULL;
	return INSPECT_OBJECT(
		{ "name", inspect_string(kernel.name) },
		{ "arg_bytes", json_integer(kernel.arg_bytes) },
		{ "shared_bytes", json_integer(kernel.shared_bytes) },
		{ "reserved_shared_bytes", json_integer(kernel.reserved_shared_bytes) },
		{ "private_bytes", json_integer(kernel.private_bytes) },
		{ "unbounded_stack",
		  json_boolean(kernel.flags & RIG_CUBIN_KERNEL_UNBOUNDED_STACK) },
		{ "registers", json_integer(kernel.registers) },
		{ "barriers", json_integer(kernel.barriers) },
		{ "max_block_threads", inspect_limit(kernel.max_threads) },
		{ "required_block", inspect_shape(kernel.required_block) },
		{ "cluster", inspect_shape(kernel.cluster) },
		{ "max_cluster_blocks", inspect_limit(kernel.max_cluster_blocks) },
		{ "code_offset", json_integer(kernel.code_offset) },
		{ "code_bytes", json_integer(kernel.code_bytes) },
		{ "arg_bank_offset", json_integer(kernel.arg_bank_offset) },
		{ "args", inspect_list(&of, kernel.arg_count, describe_arg) },
		{ "constant_banks", describe_banks(&of) });
}

static json_t *describe_global(const void *cubin, uint32_t index)
{
	struct rig_cubin_global global = { .size = sizeof(global) };
	const char *space = "device";

	if (rig_cubin_get_global(cubin, index, &global))
		return NULL;
	if (global.flags & RIG_CUBIN_GLOBAL_CONSTANT)
		space = "constant";
	else if (global.flags & RIG_CUBIN_GLOBAL_MANAGED)
		space = "managed";
	return INSPECT_OBJECT(
		{ "name", inspect_string(global.name) }, { "space", json_string(space) },
		{ "offset", json_integer(global.offset) }, { "size", json_integer(global.bytes) });
}

static json_t *describe_relocation(const void *cubin, uint32_t index)
{
	struct rig_cubin_relocation relocation = { .size = sizeof(relocation) };

	if (rig_cubin_get_relocation(cubin, index, &relocation))
		return NULL;
	return INSPECT_OBJECT(
		{ "symbol", inspect_string(relocation.symbol) },
		{ "external", json_boolean(relocation.flags & RIG_CUBIN_RELOCATION_EXTERNAL) },
		{ "type", json_integer(relocation.type) },
		{ "type_name", inspect_string(relocation.type_name) },
		{ "offset", json_integer(relocation.offset) },
		{ "addend", json_integer(relocation.addend) });
}

static json_t *describe_cubin(const struct rig_cubin *cubin)
{
	struct rig_cubin_info info = { .size = sizeof(info) };

	if (rig_cubin_get_info(cubin, &info))
		return NULL;
	return INSPECT_OBJECT(
		{ "format", json_string("cubin") }, { "target", json_string(info.target) },
		{ "abi_version", json_integer(info.abi_version) },
		{ "linked", json_boolean(!(info.flags & RIG_CUBIN_RELOCATABLE)) },
		{ "image_bytes", json_integer(info.image_bytes) },
		{ "kernels", inspect_list(cubin, info.kernel_count, describe_kernel) },
		{ "globals", inspect_list(cubin, info.global_count, describe_global) },
		{ "relocations", inspect_list(cubin, info.relocation_count, describe_relocation) });
}

int inspect_cubin(struct inspection *inspection, const void *data, size_t size)
{
	struct rig_cubin *cubin;
	int status;

	if (rig_cubin_parse(data, size, &cubin))
		return inspect_fail(inspection);
	status = inspect_add(inspection, describe_cubin(cubin));
	rig_cubin_free(cubin);
	return status;
}

static json_t *describe_entry(const void *fatbin, uint32_t index)
{
	static const char *const formats[] = {
		[RIG_NV_FORMAT_OTHER] = "other",
		[RIG_NV_FORMAT_CUBIN] = "cubin",
		[RIG_NV_FORMAT_PTX] = "ptx",
	};
	static const char *const compressions[] = {
		[RIG_FATBIN_UNCOMPRESSED] = "none",
		[RIG_FATBIN_LZ4] = "lz4",
		[RIG_FATBIN_ZSTD] = "zstd",
		[RIG_FATBIN_OTHER_COMPRESSION] = "other",
	};
	struct rig_fatbin_entry entry = { .size = sizeof(entry) };

	if (rig_fatbin_get_entry(fatbin, index, &entry))
		return NULL;
	return INSPECT_OBJECT({ "target", json_string(entry.target) },
			      { "format", json_string(formats[entry.format]) },
			      { "compression", json_string(compressions[entry.compression]) },
			      { "size", json_integer(entry.bytes) });
}

static int inspect_entry(struct inspection *inspection, const struct rig_fatbin *fatbin,
			 uint32_t index)
{
	struct rig_fatbin_entry entry = { .size = sizeof(entry) };
	void *data;
	size_t size;
	int status;

	if (rig_fatbin_get_entry(fatbin, index, &entry))
		return inspect_fail(inspection);
	if (entry.format != RIG_NV_FORMAT_CUBIN)
		return inspect_add(inspection, json_pack("{sn}", "kernels"));
	if (rig_fatbin_extract(fatbin, index, &data, &size))
		return inspect_fail(inspection);
	status = inspect_cubin(inspection, data, size);
	free(data);
	return status;
}

int inspect_fatbin(struct inspection *inspection, const void *data, size_t size)
{
	struct rig_fatbin_info info = { .size = sizeof(info) };
	struct rig_fatbin *fatbin = NULL;
	uint32_t index = 0;
	int status;

	if (rig_fatbin_parse(data, size, &fatbin) || rig_fatbin_get_info(fatbin, &info))
		status = inspect_fail(inspection);
	else
		status = inspect_choose(inspection, "fatbin",
					inspect_list(fatbin, info.entry_count, describe_entry),
					"cubin", &index);
	if (!status)
		status = inspect_entry(inspection, fatbin, index);
	rig_fatbin_free(fatbin);
	return status;
}
