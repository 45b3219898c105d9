// SPDX-License-Identifier: MIT
/* What libpci reads for rig: the names in pci.ids, and the dumps that lspci writes. */
#include <limits.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <pci/pci.h>

#include "core/bus.h"
#include "core/error.h"
#include "core/file.h"
#include "core/fork.h"
#include "core/sysfs.h"
#include "core/util.h"
#include "discover/pci.h"

#define DUMP_BYTES_MAX MIB(64)
#define IDS_BYTES_MAX  MIB(64)
/* libpci leaks at each lookup in udev's database. */
#define NAME_LOOKUP (PCI_LOOKUP_DEVICE | PCI_LOOKUP_NO_NUMBERS | PCI_LOOKUP_NO_HWDB)

/* libpci's error handler must not return, and its own one exits. It is given no context. */
static pthread_mutex_t libpci_lock = PTHREAD_MUTEX_INITIALIZER;
static jmp_buf libpci_failed;

HOLD_ACROSS_FORKS(libpci_lock)

typedef int libpci_job(struct pci_access *access, struct rig_list *list, const char *text);

__attribute__((noreturn, format(printf, 1, 2))) static void on_error(char *format, ...)
{
	char message[256];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	error_format("%s", message);
	longjmp(libpci_failed, 1);
}

static void on_warning(char *format, ...)
{
	(void)format;
}

static int run_guarded(libpci_job *job, struct pci_access *access, struct rig_list *list,
		       const char *text)
{
	if (setjmp(libpci_failed))
		return -EBADMSG;
	return job(access, list, text);
}

static int with_libpci(libpci_job *job, struct rig_list *list, const char *text)
{
	struct pci_access *access;
	int err;

	pthread_mutex_lock(&libpci_lock);
	access = pci_alloc();
	access->error = on_error;
	access->warning = on_warning;
	access->debug = on_warning;
	err = run_guarded(job, access, list, text);
	pci_cleanup(access);
	pthread_mutex_unlock(&libpci_lock);
	return err;
}

static bool needs_name(const struct rig_card_info *card)
{
	return !card->product[0] && card->vendor_id && card->device_id;
}

/* A vendor's line is followed by its devices' lines, which start with a tab, and by comments. */
static void find_name(const char *ids, struct rig_card_info *card)
{
	char start[16];
	const char *line;
	size_t length;

	snprintf(start, sizeof(start), "\n%04x ", card->vendor_id);
	line = strstr(ids, start);
	length = snprintf(start, sizeof(start), "\n\t%04x ", card->device_id);
	while (line && (line = strchr(line + 1, '\n')) && strchr("\t#\n", line[1])) {
		if (strncmp(line, start, length))
			continue;
		line += length + strspn(line + length, " \t");
		snprintf(card->product, sizeof(card->product), "%.*s", (int)strcspn(line, "\r\n"),
			 line);
		return;
	}
}

/* NULL if the file that libpci would read is compressed. */
static char *read_plain_ids(const struct pci_access *access)
{
	const char *name = access->id_file_name, *suffix = name ? strrchr(name, '.') : NULL;
	char path[PATH_MAX];
	size_t bytes;
	void *ids;

	if (!suffix || (!strcmp(suffix, ".gz") && sysfs_exists(&this_machine, "%s", name)))
		return NULL;
	snprintf(path, sizeof(path), "%.*s",
		 strcmp(suffix, ".gz") ? PATH_MAX : (int)(suffix - name), name);
	if (file_read(path, IDS_BYTES_MAX, &ids, &bytes))
		return NULL;
	((char *)ids)[bytes] = '\0';
	return ids;
}

/* libpci parses the whole file for one name, which takes many times the rest of an open. */
static int look_up_names(struct pci_access *access, struct rig_list *list, const char *unused)
{
	char *ids = read_plain_ids(access);

	(void)unused;
	for (size_t i = 0; i < list->card_count; i++) {
		struct rig_card_info *card = &list->cards[i];
		char buffer[sizeof(card->product)];
		const char *name;

		if (!needs_name(card))
			continue;
		if (ids) {
			find_name(ids, card);
			continue;
		}
		name = pci_lookup_name(access, buffer, sizeof(buffer), NAME_LOOKUP, card->vendor_id,
				       card->device_id);
		COPY_TEXT(card->product, name ?: "");
	}
	free(ids);
	return 0;
}

void pci_name_cards(struct rig_list *list)
{
	for (size_t i = 0; i < list->card_count; i++) {
		if (needs_name(&list->cards[i])) {
			with_libpci(look_up_names, list, NULL);
			return;
		}
	}
}

/* The value of a function's line such as "Kernel driver in use: nvidia", which libpci skips. */
static void find_remark(const char *text, struct bus_address wanted, const char *label, char *value,
			size_t size)
{
	bool is_within = false;

	value[0] = '\0';
	for (const char *line = text; *line; line += strcspn(line, "\n"), line += !!*line) {
		struct bus_address address;
		char word[24];

		snprintf(word, sizeof(word), "%.*s", (int)strcspn(line, " \r\n"), line);
		if (bus_parse(word, &address))
			is_within = bus_order(address) == bus_order(wanted);
		line += strspn(line, " \t");
		if (is_within && !strncmp(line, label, strlen(label)))
			snprintf(value, size, "%.*s", (int)strcspn(line + strlen(label), "\r\n"),
				 line + strlen(label));
	}
}

static uint16_t word_at(const uint8_t *config, size_t offset)
{
	return config[offset] | config[offset + 1] << 8;
}

static int add_dumped(struct rig_list *list, struct pci_dev *function, const char *text)
{
	struct bus_address address = { function->domain, function->bus, function->dev,
				       function->func, true };
	struct rig_card_info card = UNKNOWN_CARD;
	uint8_t config[CONFIG_BYTES_READ];
	size_t bytes = sizeof(config);
	char node[10];

	while (bytes >= 64 && !pci_read_block(function, 0, config, bytes))
		bytes /= 2;
	if (bytes < 64)
		return 0;
	card.vendor_id = word_at(config, PCI_VENDOR_ID);
	card.class_code = word_at(config, PCI_CLASS_DEVICE) << 8 | config[PCI_CLASS_PROG];
	bus_format(card.bus, sizeof(card.bus), address);
	if (!pci_is_gpu(card.vendor_id, card.class_code) || list_has_card_at(list, card.bus))
		return 0;
	card.device_id = word_at(config, PCI_DEVICE_ID);
	card.revision = config[PCI_REVISION_ID];
	card.subsystem_vendor_id = word_at(config, PCI_SUBSYSTEM_VENDOR_ID);
	card.subsystem_device_id = word_at(config, PCI_SUBSYSTEM_ID);
	pci_learn_from_config(&card, config, bytes);
	find_remark(text, address, "Kernel driver in use: ", card.driver, sizeof(card.driver));
	find_remark(text, address, "NUMA node: ", node, sizeof(node));
	if (node[0] && !node[strspn(node, "0123456789")])
		card.numa_node = strtol(node, NULL, 10);
	return list_add_card(list, &card);
}

static void dump_path(const struct rig_list *list, char path[PATH_MAX])
{
	snprintf(path, PATH_MAX, "%s" PCI_DUMP, list_machine(list)->root);
}

static int read_dump(struct pci_access *access, struct rig_list *list, const char *text)
{
	char path[PATH_MAX];
	int err = 0;

	dump_path(list, path);
	access->method = PCI_ACCESS_DUMP;
	pci_set_param(access, "dump.name", path);
	pci_init(access);
	pci_scan_bus(access);
	for (struct pci_dev *function = access->devices; function && !err;
	     function = function->next)
		err = add_dumped(list, function, text);
	return err;
}

int pci_list_dumped_cards(struct rig_list *list)
{
	char path[PATH_MAX];
	size_t bytes;
	void *text;
	int err;

	dump_path(list, path);
	err = file_read(path, DUMP_BYTES_MAX, &text, &bytes);
	if (err)
		return err;
	((char *)text)[bytes] = '\0';
	err = with_libpci(read_dump, list, text);
	free(text);
	return err ? error_prefix(err, "%s", path) : 0;
}
