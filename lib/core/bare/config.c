// SPDX-License-Identifier: MIT
/* Configuration space. */
#include <linux/pci_regs.h>

#include "core/bare/card.h"
#include "core/error.h"

/* As many as fit after the header, so that a list with a loop ends. */
#define CAPABILITIES_MAX 48

int bare_config_read(struct bare_card *card, uint32_t offset, uint32_t width, uint32_t *value)
{
	struct rig_ioc_config request = { .offset = offset, .width = width };
	int err = bare_ioctl(card, RIG_IOC_CONFIG_READ, &request, sizeof(request),
			     "read configuration space");

	if (err)
		return err;
	bare_log(card, "config R %03x %0*x", offset, (int)width * 2, request.value);
	*value = request.value;
	return 0;
}

int bare_config_write(struct bare_card *card, uint32_t offset, uint32_t width, uint32_t value)
{
	struct rig_ioc_config request = { .offset = offset, .width = width, .value = value };

	bare_log(card, "config W %03x %0*x", offset, (int)width * 2, value);
	return bare_ioctl(card, RIG_IOC_CONFIG_WRITE, &request, sizeof(request),
			  "write configuration space");
}

int bare_find_capability(struct bare_card *card, uint8_t id, uint32_t *offset)
{
	uint32_t at = 0, header = 0;
	int err = bare_config_read(card, PCI_CAPABILITY_LIST, 1, &at);

	*offset = 0;
	for (int i = 0; i < CAPABILITIES_MAX && !err && at >= PCI_STD_HEADER_SIZEOF; i++) {
		at &= ~3u;
		err = bare_config_read(card, at, 2, &header);
		if (!err && (header & 0xff) == id) {
			*offset = at;
			break;
		}
		at = header >> 8;
	}
	return err;
}

int bare_keep_link_awake(struct bare_card *card)
{
	uint32_t express, control;
	int err = bare_find_capability(card, PCI_CAP_ID_EXP, &express);

	if (err || !express)
		return err;
	err = bare_config_read(card, express + PCI_EXP_LNKCTL, 2, &control);
	if (err || !(control & PCI_EXP_LNKCTL_ASPMC))
		return err;
	return bare_config_write(card, express + PCI_EXP_LNKCTL, 2,
				 control & ~PCI_EXP_LNKCTL_ASPMC);
}
