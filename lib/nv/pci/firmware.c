// SPDX-License-Identifier: MIT
/* Finds and checks the firmware files. */
#include <stdio.h>

#include "nv/pci/pci.h"

#define PACKAGE "firmware-nvidia-graphics"

int nv_firmware_read(struct nv_pci *pci, enum nv_file file, const char *stem, struct gsp_blob *blob)
{
	struct firmware *found = &pci->firmware.files[file];
	char name[64];
	int err;

	snprintf(name, sizeof(name), "nvidia/%s/gsp/%s-" GSP_RELEASE ".bin",
		 pci->generation->folder, stem);
	err = firmware_load(pci->firmware.folders, name, PACKAGE, found);
	if (err)
		return err;
	bare_log(&pci->bare, "read %s: %zu bytes", found->path, found->bytes);
	*blob = (struct gsp_blob){ found->data, found->bytes };
	return 0;
}

int nv_firmware_blame(struct nv_pci *pci, enum nv_file file, int err)
{
	return err ? error_prefix(err, "cannot use %s", pci->firmware.files[file].path) : 0;
}

/* The large file comes last, so that a mistake in another is found at once. */
int nv_firmware_read_all(struct nv_pci *pci)
{
	struct nv_firmware *firmware = &pci->firmware;
	struct gsp_blob blob;
	int err = pci->generation->loader->read_firmware(pci);

	err = err ?: nv_firmware_read(pci, NV_FILE_BOOTLOADER, "bootloader", &blob);
	err = err   ?:
		      nv_firmware_blame(pci, NV_FILE_BOOTLOADER,
					gsp_bootloader_parse(blob, &firmware->bootloader));
	err = err ?: nv_firmware_read(pci, NV_FILE_IMAGE, "gsp", &blob);
	return err   ?:
		       nv_firmware_blame(
			       pci, NV_FILE_IMAGE,
			       gsp_image_parse(blob, pci->generation->family, &firmware->image));
}

void nv_firmware_free_files(struct nv_pci *pci)
{
	for (size_t i = 0; i < NV_FILE_COUNT; i++)
		firmware_free(&pci->firmware.files[i]);
}

void nv_firmware_free(struct nv_pci *pci)
{
	struct nv_firmware *firmware = &pci->firmware;

	nv_firmware_free_files(pci);
	fwsec_free(&firmware->fwsec);
	bare_free(&pci->bare, &firmware->fwsec_job.memory);
	bare_free(&pci->bare, &firmware->load_job.memory);
	bare_free(&pci->bare, &firmware->unload_job.memory);
	bare_free(&pci->bare, &firmware->fmc_image);
	bare_free(&pci->bare, &firmware->fmc_arguments);
}
