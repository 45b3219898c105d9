// SPDX-License-Identifier: MIT
#include <elf.h>
#include <stdio.h>
#include <string.h>

#include "amd/formats/processor.h"
#include "core/bytes.h"
#include "core/elf.h"
#include "core/error.h"
#include "core/util.h"

/* The header's fields, from LLVM's BinaryFormat/ELF.h. */
#define OSABI_AMDGPU_HSA      64
#define FIRST_ABI_VERSION     1
#define LAST_ABI_VERSION      4
#define OBJECT_VERSION(abi)   ((abi) + 2)
#define MACHINE_MASK	      0xff
#define XNACK_SHIFT	      8
#define SRAMECC_SHIFT	      10
#define MODE_MASK	      3
#define V3_XNACK	      0x100
#define V3_SRAMECC	      0x200
#define GENERIC_VERSION_SHIFT 24

#define HAS_BOTH (AMD_HAS_XNACK | AMD_HAS_SRAMECC)

enum {
	GFX9_GENERIC = 0x51,
	GFX9_4_GENERIC = 0x5f,
	GFX10_1_GENERIC = 0x52,
	GFX10_3_GENERIC = 0x53,
	GFX11_GENERIC = 0x54,
	GFX12_GENERIC = 0x59,
};

/* LLVM 22's BinaryFormat/ELF.h and docs/AMDGPUUsage.rst; gfx940 and gfx941 are LLVM 20's. */
static const struct amd_processor processors[] = {
	{ "gfx600", 0x20, { 6, 0, 0 }, 0, 0 },
	{ "gfx601", 0x21, { 6, 0, 1 }, 0, 0 },
	{ "gfx602", 0x3a, { 6, 0, 2 }, 0, 0 },
	{ "gfx700", 0x22, { 7, 0, 0 }, 0, 0 },
	{ "gfx701", 0x23, { 7, 0, 1 }, 0, 0 },
	{ "gfx702", 0x24, { 7, 0, 2 }, 0, 0 },
	{ "gfx703", 0x25, { 7, 0, 3 }, 0, 0 },
	{ "gfx704", 0x26, { 7, 0, 4 }, 0, 0 },
	{ "gfx705", 0x3b, { 7, 0, 5 }, 0, 0 },
	{ "gfx801", 0x28, { 8, 0, 1 }, AMD_HAS_XNACK, 0 },
	{ "gfx802", 0x29, { 8, 0, 2 }, 0, 0 },
	{ "gfx803", 0x2a, { 8, 0, 3 }, 0, 0 },
	{ "gfx805", 0x3c, { 8, 0, 5 }, 0, 0 },
	{ "gfx810", 0x2b, { 8, 1, 0 }, AMD_HAS_XNACK, 0 },
	{ "gfx900", 0x2c, { 9, 0, 0 }, AMD_HAS_XNACK, GFX9_GENERIC },
	{ "gfx902", 0x2d, { 9, 0, 2 }, AMD_HAS_XNACK, GFX9_GENERIC },
	{ "gfx904", 0x2e, { 9, 0, 4 }, AMD_HAS_XNACK, GFX9_GENERIC },
	{ "gfx906", 0x2f, { 9, 0, 6 }, HAS_BOTH, GFX9_GENERIC },
	{ "gfx908", 0x30, { 9, 0, 8 }, HAS_BOTH, 0 },
	{ "gfx909", 0x31, { 9, 0, 9 }, AMD_HAS_XNACK, GFX9_GENERIC },
	{ "gfx90a", 0x3f, { 9, 0, 10 }, HAS_BOTH, 0 },
	{ "gfx90c", 0x32, { 9, 0, 12 }, AMD_HAS_XNACK, GFX9_GENERIC },
	{ "gfx940", 0x40, { 9, 4, 0 }, HAS_BOTH, GFX9_4_GENERIC },
	{ "gfx941", 0x4b, { 9, 4, 1 }, HAS_BOTH, GFX9_4_GENERIC },
	{ "gfx942", 0x4c, { 9, 4, 2 }, HAS_BOTH, GFX9_4_GENERIC },
	{ "gfx950", 0x4f, { 9, 5, 0 }, HAS_BOTH, GFX9_4_GENERIC },
	{ "gfx1010", 0x33, { 10, 1, 0 }, AMD_HAS_XNACK, GFX10_1_GENERIC },
	{ "gfx1011", 0x34, { 10, 1, 1 }, AMD_HAS_XNACK, GFX10_1_GENERIC },
	{ "gfx1012", 0x35, { 10, 1, 2 }, AMD_HAS_XNACK, GFX10_1_GENERIC },
	{ "gfx1013", 0x42, { 10, 1, 3 }, AMD_HAS_XNACK, GFX10_1_GENERIC },
	{ "gfx1030", 0x36, { 10, 3, 0 }, 0, GFX10_3_GENERIC },
	{ "gfx1031", 0x37, { 10, 3, 1 }, 0, GFX10_3_GENERIC },
	{ "gfx1032", 0x38, { 10, 3, 2 }, 0, GFX10_3_GENERIC },
	{ "gfx1033", 0x39, { 10, 3, 3 }, 0, GFX10_3_GENERIC },
	{ "gfx1034", 0x3e, { 10, 3, 4 }, 0, GFX10_3_GENERIC },
	{ "gfx1035", 0x3d, { 10, 3, 5 }, 0, GFX10_3_GENERIC },
	{ "gfx1036", 0x45, { 10, 3, 6 }, 0, GFX10_3_GENERIC },
	{ "gfx1100", 0x41, { 11, 0, 0 }, 0, GFX11_GENERIC },
	{ "gfx1101", 0x46, { 11, 0, 1 }, 0, GFX11_GENERIC },
	{ "gfx1102", 0x47, { 11, 0, 2 }, 0, GFX11_GENERIC },
	{ "gfx1103", 0x44, { 11, 0, 3 }, 0, GFX11_GENERIC },
	{ "gfx1150", 0x43, { 11, 5, 0 }, 0, GFX11_GENERIC },
	{ "gfx1151", 0x4a, { 11, 5, 1 }, 0, GFX11_GENERIC },
	{ "gfx1152", 0x55, { 11, 5, 2 }, 0, GFX11_GENERIC },
	{ "gfx1153", 0x58, { 11, 5, 3 }, 0, GFX11_GENERIC },
	{ "gfx1200", 0x48, { 12, 0, 0 }, 0, GFX12_GENERIC },
	{ "gfx1201", 0x4e, { 12, 0, 1 }, 0, GFX12_GENERIC },
	{ "gfx1250", 0x49, { 12, 5, 0 }, HAS_BOTH, 0 },
	{ "gfx1251", 0x5a, { 12, 5, 1 }, HAS_BOTH, 0 },
	{ "gfx9-generic", GFX9_GENERIC, { 9, 0, 0 }, AMD_IS_GENERIC | AMD_HAS_XNACK, 0 },
	{ "gfx9-4-generic", GFX9_4_GENERIC, { 9, 4, 0 }, AMD_IS_GENERIC | HAS_BOTH, 0 },
	{ "gfx10-1-generic", GFX10_1_GENERIC, { 10, 1, 0 }, AMD_IS_GENERIC | AMD_HAS_XNACK, 0 },
	{ "gfx10-3-generic", GFX10_3_GENERIC, { 10, 3, 0 }, AMD_IS_GENERIC, 0 },
	{ "gfx11-generic", GFX11_GENERIC, { 11, 0, 0 }, AMD_IS_GENERIC, 0 },
	{ "gfx12-generic", GFX12_GENERIC, { 12, 0, 0 }, AMD_IS_GENERIC, 0 },
};

static const struct amd_processor *find_machine(unsigned int machine)
{
	for (size_t i = 0; i < ARRAY_SIZE(processors); i++)
		if (processors[i].machine == machine)
			return &processors[i];
	return NULL;
}

const struct amd_processor *amd_processor_by_version(struct rig_amd_version version)
{
	for (size_t i = 0; i < ARRAY_SIZE(processors); i++)
		if (!(processors[i].flags & AMD_IS_GENERIC) &&
		    !memcmp(&processors[i].version, &version, sizeof(version)))
			return &processors[i];
	return NULL;
}

int rig_amd_target_name(struct rig_amd_version target, char name[RIG_AMD_TARGET_NAME_BYTES])
{
	if (!name)
		return error_set(-EINVAL, "the room for the name is NULL");
	if (!target.major || target.major > 99 || target.minor > 15 || target.stepping > 15)
		return error_set(-EINVAL, "%u.%u.%u is not the version of an instruction set",
				 target.major, target.minor, target.stepping);
	snprintf(name, RIG_AMD_TARGET_NAME_BYTES, "gfx%u%x%x", target.major, target.minor,
		 target.stepping);
	return 0;
}

int rig_amd_target_parse(const char *name, struct rig_amd_version *target)
{
	if (!name || !target)
		return error_set(-EINVAL, "the name or the target is NULL");
	for (size_t i = 0; i < ARRAY_SIZE(processors); i++) {
		if (!(processors[i].flags & AMD_IS_GENERIC) && !strcmp(processors[i].name, name)) {
			*target = processors[i].version;
			return 0;
		}
	}
	return error_set(-ENOENT, "no AMD processor is named '%s'; give one such as gfx1100", name);
}

/* What COMPUTE_PGM_RSRC2's 9 bits of 512 bytes can say, or all of gfx125x's larger LDS. */
uint32_t amd_processor_max_lds(const struct amd_processor *processor)
{
	return processor->version.major == 12 && processor->version.minor >= 5 ? 320 << 10 :
										 511 * 512;
}

/* getMaxWaveScratchSize() of LLVM's GCNSubtarget.h, over 64 lanes. */
uint32_t amd_max_scratch_per_lane(struct rig_amd_version target)
{
	if (target.major >= 12)
		return 1048572;
	return target.major == 11 ? 131068 : 131056;
}

/* Version 3 has one bit, which ROCr reads as on or off where the processor has the feature. */
static enum rig_amd_mode v3_mode(bool is_set, bool is_supported)
{
	if (is_set)
		return RIG_AMD_MODE_ON;
	return is_supported ? RIG_AMD_MODE_OFF : RIG_AMD_MODE_UNSUPPORTED;
}

static int read_flags(uint32_t flags, struct amd_target *target)
{
	const struct amd_processor *processor = find_machine(flags & MACHINE_MASK);

	if (!processor)
		return error_set(-ENOEXEC, "compiled for the unknown processor 0x%02x",
				 flags & MACHINE_MASK);
	target->processor = processor;
	if (target->object_version == 3) {
		target->xnack = v3_mode(flags & V3_XNACK, processor->flags & AMD_HAS_XNACK);
		target->sramecc = v3_mode(flags & V3_SRAMECC, processor->flags & AMD_HAS_SRAMECC);
	} else {
		target->xnack = flags >> XNACK_SHIFT & MODE_MASK;
		target->sramecc = flags >> SRAMECC_SHIFT & MODE_MASK;
	}
	if (!(processor->flags & AMD_IS_GENERIC))
		return 0;
	if (target->object_version < 6)
		return error_set(-ENOEXEC, "%s needs code object version 6, and this is version %u",
				 processor->name, target->object_version);
	target->generic_version = flags >> GENERIC_VERSION_SHIFT;
	if (!target->generic_version)
		return error_set(-ENOEXEC, "compiled for %s with generic version 0",
				 processor->name);
	return 0;
}

int amd_target_read(const void *data, size_t size, struct amd_target *target)
{
	const uint8_t *header = data;

	if (size < sizeof(Elf64_Ehdr))
		return error_set(-ENOEXEC, "truncated: %zu bytes do not hold an ELF header", size);
	if (memcmp(header, ELFMAG, SELFMAG))
		return error_set(-ENOEXEC, "not an ELF file");
	if (elf_machine_of(data, size) != EM_AMDGPU)
		return error_set(-ENOEXEC, "not an AMD code object: its ELF machine is %u, not %u",
				 elf_machine_of(data, size), EM_AMDGPU);
	if (header[EI_OSABI] != OSABI_AMDGPU_HSA)
		return error_set(-ENOEXEC,
				 "its OS ABI is %u, not HSA's %u; compile for amdgcn-amd-amdhsa",
				 header[EI_OSABI], OSABI_AMDGPU_HSA);
	*target = (struct amd_target){ .object_version = OBJECT_VERSION(header[EI_ABIVERSION]) };
	if (header[EI_ABIVERSION] < FIRST_ABI_VERSION || header[EI_ABIVERSION] > LAST_ABI_VERSION)
		return error_set(-ENOEXEC, "code object version %u; rig reads versions 3 to 6",
				 target->object_version);
	return read_flags(load_le32(header + offsetof(Elf64_Ehdr, e_flags)), target);
}

static bool is_fixed(enum rig_amd_mode mode)
{
	return mode == RIG_AMD_MODE_OFF || mode == RIG_AMD_MODE_ON;
}

/* As Isa::IsCompatible() of ROCr's core/runtime/isa.cpp. */
unsigned int amd_target_fit(const struct amd_target *target, const struct rig_amd_gpu *gpu)
{
	const struct amd_processor *own = amd_processor_by_version(gpu->target);
	bool is_exact = own == target->processor;

	if (!own || (!is_exact && own->generic != target->processor->machine))
		return 0;
	if ((is_fixed(target->xnack) && target->xnack != gpu->xnack) ||
	    (is_fixed(target->sramecc) && target->sramecc != gpu->sramecc))
		return 0;
	return (is_exact ? 4 : 1) + is_fixed(target->xnack) + is_fixed(target->sramecc);
}

static struct amd_target_id format_id(const char *name, uint32_t sramecc, uint32_t xnack)
{
	static const char *const sramecc_names[] = { "", "", ":sramecc-", ":sramecc+" };
	static const char *const xnack_names[] = { "", "", ":xnack-", ":xnack+" };
	struct amd_target_id id;

	snprintf(id.text, sizeof(id.text), "%s%s%s", name, sramecc_names[sramecc],
		 xnack_names[xnack]);
	return id;
}

struct amd_target_id amd_target_id(const struct amd_target *target)
{
	return format_id(target->processor->name, target->sramecc, target->xnack);
}

struct amd_target_id amd_gpu_target_id(const struct rig_amd_gpu *gpu)
{
	char name[RIG_AMD_TARGET_NAME_BYTES] = "";

	rig_amd_target_name(gpu->target, name);
	return format_id(name, gpu->sramecc, gpu->xnack);
}
