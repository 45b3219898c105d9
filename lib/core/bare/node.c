// SPDX-License-Identifier: MIT
/* Finds a card's /dev/rigN, or says why there is none. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/bare/card.h"
#include "core/error.h"
#include "core/sysfs.h"
#include "core/util.h"

#define NODE_PATH_MAX 32

static int refuse(const char *path, int number)
{
	static const char *const texts[] = {
		[EACCES] = "only root may open it",
		[EPERM] = "that needs CAP_SYS_RAWIO, and a kernel that is not locked down",
		[EBUSY] = "it has an owner already; fuser names the process",
		[ENOENT] = "the node is missing; in a container, pass it in",
	};
	bool is_known = (size_t)number < ARRAY_SIZE(texts) && texts[number];

	return error_set(-number, "cannot open %s: %s", path,
			 is_known ? texts[number] : strerror(number));
}

static int take_number(const char *name, void *number)
{
	char *end;

	if (strncmp(name, "rig", 3))
		return 0;
	*(unsigned int *)number = strtoul(name + 3, &end, 10);
	return end != name + 3 && !*end;
}

static int find_node(const struct machine *machine, const struct gpu *gpu, unsigned int *number,
		     char path[NODE_PATH_MAX])
{
	const char *bus = gpu->info.bus, *driver = gpu->holder;

	if (!driver[0]) {
		if (!sysfs_exists(machine, "/sys/module/rig"))
			return error_set(-ENOENT, "rig.ko is not loaded; load it as root");
		return error_set(-ENOENT, "rig.ko has not claimed it; as root, run `rig claim %s`",
				 bus);
	}
	if (strcmp(driver, "rig"))
		return error_set(-EBUSY, "the %s driver holds it; as root, `rig claim %s` takes it",
				 driver, bus);
	if (sysfs_visit(machine, take_number, number, SYSFS_PCI "/%s/misc", bus) != 1)
		return error_set(-ENOENT, "rig.ko has made no node for it; see the kernel's log");
	snprintf(path, NODE_PATH_MAX, "/dev/rig%u", *number);
	return 0;
}

int bare_probe(const struct machine *machine, const struct gpu *gpu)
{
	char path[NODE_PATH_MAX];
	unsigned int number;
	int err = find_node(machine, gpu, &number, path);

	if (err || !machine_is_live(machine) || !faccessat(AT_FDCWD, path, R_OK | W_OK, AT_EACCESS))
		return err;
	return refuse(path, errno);
}

int bare_open_node(struct bare_card *card, const struct gpu *gpu)
{
	char path[NODE_PATH_MAX];
	int err = find_node(&this_machine, gpu, &card->number, path);

	if (err)
		return err;
	card->fd = open(path, O_RDWR | O_CLOEXEC);
	return card->fd < 0 ? refuse(path, errno) : 0;
}
