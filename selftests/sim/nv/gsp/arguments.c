// SPDX-License-Identifier: MIT
/* The regions that the GSP's kernel is started with: libos_init_args.h and gsp_init_args.h. */
#include <inttypes.h>

#include "gsp.h"

#define CONTIGUOUS	  1
#define IN_SYSTEM_MEMORY  1
#define RM_ARGUMENTS_SIZE 72
#define RESUMING_AT	  40

struct region {
	uint64_t name, address, size;
	uint8_t kind, location;
};

#define MAX_REGIONS (NV_PAGE / sizeof(struct region))

/* The letters of a name are packed with the last one lowest. */
static uint64_t pack(const char *name)
{
	uint64_t packed = 0;

	while (*name)
		packed = packed << 8 | (uint8_t)*name++;
	return packed;
}

static const struct region *find(struct nv_gpu *gpu, const struct region *regions, const char *name)
{
	for (size_t i = 0; i < MAX_REGIONS && regions[i].name; i++) {
		const struct region *region = &regions[i];
		uint8_t last;

		if (region->name != pack(name))
			continue;
		if (region->kind != CONTIGUOUS || region->location != IN_SYSTEM_MEMORY ||
		    !region->size || (region->address | region->size) % NV_PAGE) {
			nv_complain(gpu,
				    "the region %s is not whole pages of contiguous system memory",
				    name);
			return NULL;
		}
		return nv_boot_read(gpu, nv_system(region->address + region->size - 1), &last, 1) ?
			       region :
			       NULL;
	}
	nv_complain(gpu, "the GSP's arguments have no region %s", name);
	return NULL;
}

bool nv_gsp_read_arguments(struct nv_gsp *gsp)
{
	static const char *const logs[] = { "LOGINIT", "LOGINTR", "LOGRM" };
	struct region regions[MAX_REGIONS];
	uint8_t arguments[RM_ARGUMENTS_SIZE];
	struct nv_gpu *gpu = gsp->gpu;
	const struct region *region;

	if (!gsp->arguments.address || gsp->arguments.address % NV_PAGE)
		return nv_refuse(gpu, "the GSP's arguments are said to be at %#" PRIx64,
				 gsp->arguments.address);
	if (!nv_boot_read(gpu, gsp->arguments, regions, sizeof(regions)))
		return false;
	for (size_t i = 0; i < SIM_COUNT(logs); i++)
		if (!find(gpu, regions, logs[i]))
			return false;
	if (regions[0].name != pack(logs[0]))
		return nv_refuse(gpu, "the first of the GSP's regions is not %s", logs[0]);
	region = find(gpu, regions, "RMARGS");
	if (!region || !nv_boot_read(gpu, nv_system(region->address), arguments, sizeof(arguments)))
		return false;
	if (arguments[RESUMING_AT])
		return nv_refuse(gpu, "resuming from a suspend is not simulated");
	return nv_queues_link(gsp, arguments);
}
