// SPDX-License-Identifier: MIT
/* Finds cards under /proc, and reads their files. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <rig/rig.h>

#include "../proc_folder.h"
#include "sched.h"

#define FIRST_READ_BYTES ((size_t)16 << 10)

const char *sched_strerror(int err)
{
	switch (-err) {
	case EACCES:
		return "only root may read it";
	case EPERM:
		return "it is in VRAM, and reading that borrows a window from the card's driver; allow it with `echo 1 >/sys/module/rig/parameters/pramin`";
	case ENODATA:
		return "the card is asleep, and rig does not wake it";
	case ENODEV:
		return "the card is gone";
	case EIO:
		return "the card gave an error, which the kernel's log has, or has changed driver";
	case EBADMSG:
	case ELOOP:
	case EFAULT:
		return "what the card holds is malformed; the kernel's log says how";
	case EPROTO:
		return "its format is not one that this command knows";
	default:
		return strerror(-err);
	}
}

int sched_open(const struct sched_card *card, const char *name)
{
	char path[PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), "%s/%s", card->folder, name);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

/* The module bounds a file's length. */
int sched_snapshot(int fd, char **text)
{
	size_t length = 0, room = 0;
	char *bytes = NULL;
	ssize_t got;

	do {
		if (length + 1 >= room) {
			char *grown = realloc(bytes, room = room ? 2 * room : FIRST_READ_BYTES);

			if (!grown) {
				free(bytes);
				return -ENOMEM;
			}
			bytes = grown;
		}
		got = pread(fd, bytes + length, room - length - 1, length);
		if (got < 0) {
			int err = errno;

			free(bytes);
			return -err;
		}
		length += got;
	} while (got);
	bytes[length] = '\0';
	*text = bytes;
	return 0;
}

int sched_read(const struct sched_card *card, const char *name, char **text)
{
	int fd = sched_open(card, name), err;

	if (fd < 0)
		return fd;
	err = sched_snapshot(fd, text);
	close(fd);
	return err;
}

/* Copies a file's first line, without its first @skipped words. */
static bool read_line(const struct sched_card *card, const char *name, int skipped, char *line,
		      size_t size)
{
	char *text = NULL;
	const char *start;

	if (sched_read(card, name, &text) || !text)
		return false;
	for (start = text; skipped && strchr(start, ' '); skipped--)
		start = strchr(start, ' ') + 1;
	snprintf(line, size, "%.*s", (int)strcspn(start, "\n"), start);
	free(text);
	return true;
}

/* False if the card has just gone. */
static bool describe(const char *folder, struct sched_card *card)
{
	snprintf(card->folder, sizeof(card->folder), "%s", folder);
	return read_line(card, "bus", 0, card->bus, sizeof(card->bus)) &&
	       read_line(card, "chip", 1, card->chip, sizeof(card->chip));
}

bool sched_has_file(const struct sched_card *card, const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", card->folder, name);
	return !access(path, F_OK);
}

static int select_bus(const char *selector, char *bus, size_t size)
{
	const struct rig_card_info *card;
	const struct rig_gpu_info *gpu;
	struct rig_list *list;
	int status = EXIT_DONE;

	if (rig_list_cards(NULL, &list))
		return cli_fail_library();
	if (rig_list_select(list, selector, &card, &gpu))
		status = cli_fail_library();
	else
		snprintf(bus, size, "%s", card->bus);
	rig_list_free(list);
	return status;
}

static int explain_none(const char *bus)
{
	if (access("/sys/module/rig", F_OK))
		return cli_fail("rig.ko is not loaded; load it with `insmod rig.ko claim=none`");
	if (bus)
		return cli_fail(
			"rig.ko shows no runlists for %s: it is no NVIDIA chip that rig knows, or is neither claimed nor observed; see /proc/rig*/state",
			bus);
	return cli_fail(
		"rig.ko shows no NVIDIA card's runlists; see /proc/rig*/chip and /proc/rig*/state");
}

static int compare_folders(const void *a, const void *b)
{
	return strverscmp(((const struct sched_card *)a)->folder,
			  ((const struct sched_card *)b)->folder);
}

int sched_find_cards(const char *selector, struct sched_card **cards, size_t *count)
{
	char bus[sizeof((*cards)->bus)] = "";
	glob_t folders = {};
	int status = selector ? select_bus(selector, bus, sizeof(bus)) : EXIT_DONE;

	if (status)
		return status;
	*count = 0;
	*cards = NULL;
	if (glob(PROC_FOLDERS, GLOB_NOSORT, NULL, &folders) != GLOB_NOSPACE)
		*cards = calloc(folders.gl_pathc + 1, sizeof(**cards));
	for (size_t i = 0; *cards && i < folders.gl_pathc; i++) {
		struct sched_card *card = &(*cards)[*count];

		if (describe(folders.gl_pathv[i], card) &&
		    sched_has_file(card, "resubmit_runlist") &&
		    (!selector || !strcmp(card->bus, bus)))
			++*count;
	}
	globfree(&folders);
	if (!*cards)
		return cli_fail("out of memory");
	if (!*count) {
		free(*cards);
		return explain_none(selector ? bus : NULL);
	}
	qsort(*cards, *count, sizeof(**cards), compare_folders);
	return EXIT_DONE;
}
