// SPDX-License-Identifier: MIT
/*
 * The sizes are those of nvos.h, alloc/alloc_channel.h, ctrl/ctrla06c.h, ctrl/ctrl2080/ctrl2080fb.h
 * and uvm_ioctl.h in each tag of NVIDIA's open kernel modules. They do not change only between
 * releases, or only in one direction.
 */
#include <ctype.h>
#include <stdlib.h>

#include "core/util.h"
#include "nv/rm/layout.h"

#define NUMBER_MAX 9999

/* clang-format off */
static const struct nv_layout layouts[] = {
	/* since        channel memory vaspace schedule fb_info uvm_gpus */
	{ { 535,  0,  0 }, 304,  120,   48,     2,       436,    32, false, false },
	{ { 535, 43,  8 }, 360,  120,   48,     2,       436,    32, false, false },
	{ { 535, 54,  0 }, 304,  120,   48,     2,       436,    32, false, false },
	{ { 535, 86,  0 }, 360,  120,   48,     2,       436,    32, false, false },
	{ { 545,  0,  0 }, 360,  128,   48,     2,       444,    32, false, false },
	{ { 550, 40, 53 }, 360,  128,   48,     2,       444,   256, false, false },
	{ { 560,  0,  0 }, 360,  128,   48,     2,       460,   256, false, false },
	{ { 570,  0,  0 }, 368,  128,   48,     2,       460,   256, false, false },
	{ { 575,  0,  0 }, 368,  128,   48,     3,       460,   256, false, false },
	{ { 580,  0,  0 }, 368,  128,   56,     3,      1028,   256, false, false },
	{ { 590,  0,  0 }, 368,  128,   56,     3,      1028,   256, true,  false },
	{ { 610,  0,  0 }, 376,  128,   56,     3,      1028,   256, true,  true },
};
/* clang-format on */

static bool parse_number(const char **text, unsigned int *number)
{
	unsigned long value;
	char *end;

	if (!isdigit((unsigned char)**text))
		return false;
	value = strtoul(*text, &end, 10);
	*text = end;
	*number = value;
	return value <= NUMBER_MAX;
}

bool nv_version_parse(const char *text, struct nv_version *version)
{
	unsigned int parts[3] = { 0, NUMBER_MAX, 0 };

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		if (!parse_number(&text, &parts[i]))
			return false;
		if (!*text) {
			*version = (struct nv_version){ parts[0], parts[1], parts[2] };
			return true;
		}
		if (*text++ != '.')
			return false;
	}
	return false;
}

static uint64_t order_of(struct nv_version version)
{
	return (uint64_t)version.release << 32 | version.minor << 16 | version.patch;
}

const struct nv_layout *nv_layout_of(struct nv_version version)
{
	if (version.release > NV_RELEASE_NEWEST)
		return NULL;
	for (size_t i = ARRAY_SIZE(layouts); i--;)
		if (order_of(layouts[i].since) <= order_of(version))
			return &layouts[i];
	return NULL;
}

const struct nv_layout *nv_layout_find(unsigned int release)
{
	return nv_layout_of((struct nv_version){ .release = release, .minor = NUMBER_MAX });
}
