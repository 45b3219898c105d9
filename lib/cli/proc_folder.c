// SPDX-License-Identifier: MIT
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "proc_folder.h"

static bool is_of_card(const char *folder, const struct rig_card_info *card)
{
	char path[PATH_MAX], bus[sizeof(card->bus) + 1];
	FILE *file;

	snprintf(path, sizeof(path), "%s/bus", folder);
	file = fopen(path, "re");
	if (!file)
		return false;
	if (!fgets(bus, sizeof(bus), file))
		bus[0] = '\0';
	fclose(file);
	bus[strcspn(bus, "\n")] = '\0';
	return bus[0] && !strcmp(bus, card->bus);
}

struct proc_folder proc_folder_of(const struct rig_card_info *card, bool is_live)
{
	struct proc_folder found = { "" };
	glob_t folders = { 0 };

	if (!is_live)
		return found;
	glob(PROC_FOLDERS, GLOB_NOSORT, NULL, &folders);
	for (size_t i = 0; i < folders.gl_pathc && !found.path[0]; i++)
		if (is_of_card(folders.gl_pathv[i], card))
			snprintf(found.path, sizeof(found.path), "%s", folders.gl_pathv[i]);
	globfree(&folders);
	return found;
}
