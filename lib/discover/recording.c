// SPDX-License-Identifier: MIT
/* A recording's version, and the answers of the paths that ask a driver. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/bus.h"
#include "core/error.h"
#include "core/sysfs.h"
#include "core/util.h"
#include "discover/pci.h"
#include "discover/recording.h"

#define ANSWER_BYTES_MAX MIB(2)

#define FIELD(key, member, is_text) \
	{ key, offsetof(struct gpu, member), sizeof(((struct gpu *)0)->member), is_text }

static const struct field {
	const char *key;
	size_t offset, size;
	bool is_text;
} fields[] = {
	FIELD("vendor_id", vendor_id, false),
	FIELD("device_id", device_id, false),
	FIELD("bus", info.bus, true),
	FIELD("uuid", info.uuid, true),
	FIELD("name", info.product, true),
	FIELD("architecture", info.architecture, true),
	FIELD("driver_version", info.driver_version, true),
	FIELD("memory_bytes", info.memory_bytes, false),
	FIELD("compute_units", info.compute_units, false),
	FIELD("type", info.type, false),
	FIELD("refusal", info.refusal, true),
};

int recording_check(const char *root)
{
	const struct machine machine = { .root = root };
	uint64_t version;
	int err;

	if (!root[0])
		return error_set(-ENOENT, "the sysroot's name is empty");
	if (!sysfs_exists(&machine, RECORDING_VERSION_FILE)) {
		if (sysfs_exists(&machine, "/sys") || sysfs_exists(&machine, "/proc") ||
		    sysfs_exists(&machine, PCI_DUMP))
			return 0;
		return error_set(-ENOENT,
				 "%s is no recorded machine: it has no sys/, proc/ or lspci.dump",
				 root);
	}
	err = sysfs_read_number(&machine, &version, RECORDING_VERSION_FILE);
	if (!err && version > RECORDING_VERSION)
		return error_set(-EOPNOTSUPP,
				 "%s is a capture of version %" PRIu64
				 "; rig %s reads up to %d, so upgrade it",
				 root, version, RIG_VERSION, RECORDING_VERSION);
	return err;
}

static void write_line(FILE *file, const char *key, const char *text)
{
	fprintf(file, "%s ", key);
	for (; *text; text++)
		fputc(*text == '\n' ? ' ' : *text, file);
	fputc('\n', file);
}

static void write_field(FILE *file, const struct gpu *gpu, const struct field *field)
{
	const char *place = (const char *)gpu + field->offset;
	uint64_t number = 0;

	if (field->is_text && place[0])
		write_line(file, field->key, place);
	if (field->is_text)
		return;
	memcpy(&number, place, field->size);
	if (number)
		fprintf(file, "%s %" PRIu64 "\n", field->key, number);
}

void recording_write_answer(FILE *file, const struct rig_list *list, enum rig_path path,
			    bool with_identities)
{
	if (list->path_errors[path])
		write_line(file, "error", list->path_errors[path]);
	for (const struct gpu *gpu = list->gpus; gpu && gpu < list->gpus + list->gpu_count; gpu++) {
		struct gpu told = *gpu;

		if (gpu->info.path != path)
			continue;
		/* The tag alone still tells a MIG instance from its card. */
		if (!with_identities)
			told.info.uuid[strncmp(told.info.uuid, MIG_TAG, strlen(MIG_TAG)) ?
					       0 :
					       strlen(MIG_TAG)] = '\0';
		fputs("gpu\n", file);
		for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
			write_field(file, &told, &fields[i]);
	}
}

bool recording_has_answer(const struct rig_list *list)
{
	const struct machine *machine = list_machine(list);

	return !machine_is_live(machine) && !machine->saw &&
	       sysfs_exists(machine, RECORDING_ANSWERS "/%s", rig_path_name(list->listing));
}

static bool read_field(struct gpu *gpu, const struct field *field, const char *value)
{
	char *place = (char *)gpu + field->offset, *end;
	uint64_t number;

	if (field->is_text)
		return (size_t)snprintf(place, field->size, "%s", value) < field->size;
	errno = 0;
	number = strtoull(value, &end, 10);
	memcpy(place, &number, field->size);
	return !errno && end != value && !*end && value[0] != '-' &&
	       (field->size == sizeof(number) ? number <= INT64_MAX : !(number >> 8 * field->size));
}

static const struct field *find_field(const char *key)
{
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		if (!strcmp(key, fields[i].key))
			return &fields[i];
	return NULL;
}

/* A key that a later version added is passed over, wherever it is. */
static bool read_line(struct rig_list *list, const char *key, const char *value)
{
	const struct field *field = find_field(key);
	struct bus_address address;
	struct gpu *gpu;

	if (!field)
		return true;
	if (list->gpu_count == list->listing_from)
		return false;
	gpu = &list->gpus[list->gpu_count - 1];
	if (!read_field(gpu, field, value))
		return false;
	if (gpu->info.bus[0] && !bus_parse(gpu->info.bus, &address))
		return false;
	if (gpu->info.bus[0])
		bus_format(gpu->info.bus, sizeof(gpu->info.bus), address);
	return (unsigned int)gpu->info.type <= RIG_CARD_VIRTUAL;
}

static int read_answer(struct rig_list *list, char *text)
{
	char *state;
	int err = 0;

	for (char *line = strtok_r(text, "\r\n", &state); line && !err;
	     line = strtok_r(NULL, "\r\n", &state)) {
		char *value = line + strcspn(line, " ");

		if (*value)
			*value++ = '\0';
		if (!strcmp(line, "error"))
			err = error_set(-ENXIO, "%s", value);
		else if (!strcmp(line, "gpu"))
			err = list_add_gpu(list, &(struct gpu){ 0 });
		else if (!read_line(list, line, value))
			err = error_set(-EBADMSG, "the capture's answer is corrupt at '%.32s'",
					line);
	}
	if (!err && list->gpu_count == list->listing_from)
		return error_set(-EBADMSG, "the capture's answer is empty");
	return err;
}

int recording_replay_answer(struct rig_list *list)
{
	char *text = malloc(ANSWER_BYTES_MAX);
	int err;

	if (!text)
		return error_no_memory();
	err = sysfs_read(list_machine(list), text, ANSWER_BYTES_MAX, RECORDING_ANSWERS "/%s",
			 rig_path_name(list->listing));
	if (!err)
		err = read_answer(list, text);
	free(text);
	return err;
}
