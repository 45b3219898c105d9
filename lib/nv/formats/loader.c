// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "nv/formats/loader.h"

int nv_load_cubin(struct nv_loader *loader, const void *code, size_t bytes)
{
	int err = rig_cubin_parse(code, bytes, &loader->cubin);

	if (err)
		return err;
	err = rig_cubin_runs_on(loader->cubin, loader->sm);
	if (!err && loader->load)
		err = loader->load(loader, code, bytes);
	if (err)
		rig_cubin_free(loader->cubin);
	return err;
}

static int load_ptx(struct nv_loader *loader, const void *code, size_t bytes)
{
	int err = rig_ptx_runs_on(code, bytes, loader->sm);
	char *text;

	if (err)
		return err;
	text = strndup(code, bytes);
	if (!text)
		return error_no_memory();
	err = loader->compile(loader, text);
	free(text);
	return err;
}

static int load_entry(struct nv_loader *loader, const struct rig_fatbin *fatbin, uint32_t index)
{
	size_t bytes;
	void *code;
	int err = rig_fatbin_extract(fatbin, index, &code, &bytes);

	if (err)
		return err;
	if (rig_nv_format_of(code, bytes) == RIG_NV_FORMAT_CUBIN)
		err = nv_load_cubin(loader, code, bytes);
	else
		err = load_ptx(loader, code, bytes);
	free(code);
	return err;
}

static int load_best_entry(struct nv_loader *loader, const struct rig_fatbin *fatbin)
{
	uint32_t best, ptx = 0;
	bool has_ptx = loader->falls_back &&
		       !rig_fatbin_select(fatbin, loader->sm, RIG_FATBIN_SELECT_NO_CUBIN, &ptx);
	int err = rig_fatbin_select(fatbin, loader->sm, 0, &best);

	if (err)
		return err;
	err = load_entry(loader, fatbin, best);
	if (err && err != -ENODEV && err != -ENOMEM && has_ptx && ptx != best)
		err = load_entry(loader, fatbin, ptx);
	return err;
}

static int load_fatbin(struct nv_loader *loader, const void *code, size_t bytes)
{
	struct rig_fatbin *fatbin;
	int err = rig_fatbin_parse(code, bytes, &fatbin);

	if (err)
		return err;
	err = load_best_entry(loader, fatbin);
	rig_fatbin_free(fatbin);
	return err;
}

int nv_load(struct nv_loader *loader, const void *code, size_t bytes)
{
	switch (rig_nv_format_of(code, bytes)) {
	case RIG_NV_FORMAT_CUBIN:
		return nv_load_cubin(loader, code, bytes);
	case RIG_NV_FORMAT_FATBIN:
		return load_fatbin(loader, code, bytes);
	case RIG_NV_FORMAT_PTX:
		return load_ptx(loader, code, bytes);
	default:
		return error_set(
			-ENOEXEC,
			"it is not a cubin, a fatbin or PTX; compile for sm_%u with nvcc -cubin, -fatbin or -ptx",
			loader->sm);
	}
}
