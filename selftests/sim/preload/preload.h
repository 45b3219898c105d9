/* SPDX-License-Identifier: MIT */
/*
 * The library that scripts/sim preloads. It adds files under /dev, /proc and /sys to the machine's
 * own, and hands calls on its device nodes to stand-in kernel drivers.
 *
 * A driver's objects join the library through its build.mk:
 *	$(SIM_PRELOAD): $(call objects,$(wildcard selftests/sim/NAME/[a-z]*.c))
 * Of its symbols only those named sim_* are exported, for tests to find with dlsym().
 *
 * No lock is held around a driver's functions, so they may sleep and must do their own locking.
 * Inside them, and in a preload_thread(), the C library's calls are the real ones.
 */
#ifndef SIM_PRELOAD_H
#define SIM_PRELOAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define PRELOAD_MAX_CARDS 32
#define PRELOAD_PRINTF(n) __attribute__((format(printf, n, (n) + 1)))

/* What open() made. Copies of a descriptor share it, and so do its mappings. */
struct preload_file {
	const struct preload_driver *driver;
	unsigned int major, minor;
	int flags;
	void *state; /* the driver's own */
};

struct preload_mapping {
	struct preload_file *file;
	/* As the caller gave them. Once it is made, @address is where it is. */
	void *address;
	size_t bytes; /* rounded up to pages */
	int protection, flags;
	uint64_t offset;

	/* The driver's mmap() sets these. The descriptor need only last until mapped(). */
	int backing; /* such as a memfd; left at -1, the pages are anonymous */
	uint64_t backing_offset;
	bool not_inherited; /* VM_DONTCOPY */
	void *state;
};

/* Results are 0 or more, or a negative errno. Only @name, present() and open() are required. */
struct preload_driver {
	const char *name;
	/* Makes its files. This runs once for each scripts/sim, in a process of its own. */
	void (*present)(void);

	int (*open)(struct preload_file *file);
	/* Its last descriptor and its last mapping have gone. */
	void (*release)(struct preload_file *file);
	long (*ioctl)(struct preload_file *file, unsigned long request, void *argument);
	int (*mmap)(struct preload_mapping *mapping);
	/* The mapping is in place. */
	void (*mapped)(struct preload_mapping *mapping);
	/* For each mmap() that returned 0: its last page has gone, or it could not be made. */
	void (*unmapped)(struct preload_mapping *mapping);

	/* As for pthread_atfork(). The child has the files and mappings, and no thread. */
	void (*before_fork)(void);
	void (*after_fork)(bool in_child);
	/* What the process holds now, for sim_live_objects(). */
	size_t (*live_objects)(void);
	/* The process is exiting. A driver complains of leaks here, if RIG_SIM_LEAKS is set. */
	void (*exiting)(void);
};

#define PRELOAD_DRIVER(driver)                                                               \
	static const struct preload_driver *const registered_##driver                        \
		__attribute__((used, section("preload_drivers"), aligned(sizeof(void *)))) = \
			&(driver)

/* One of RIG_SIM_CARDS. */
struct preload_card {
	char model[16];
	char bus[20];  /* 0000:01:00.0 */
	char name[40]; /* MODEL@BUS */
	uint32_t domain;
	uint8_t bus_number, slot;
};

/* The cards of every vendor, in the order given. */
size_t preload_cards(const struct preload_card **cards);
/* A RIG_SIM_ variable as it was at the start. NULL, or 0, if it is unset or empty. */
const char *preload_text(const char *name);
uint64_t preload_number(const char *name);

/*
 * For present(). Paths are absolute, and folders are made as needed. A file or link hides the
 * machine's of that name. A folder that the machine has too stays the machine's, with these files
 * in it; they show in its listing only after preload_list().
 */
PRELOAD_PRINTF(2) void preload_write(const char *path, const char *format, ...);
void preload_write_bytes(const char *path, const void *data, size_t size);
void preload_link(const char *path, const char *target);
void preload_folder(const char *path);
/* Lists the folder's files here, and the machine's as links. */
void preload_list(const char *path);
/* A folder of which nothing of the machine's shows. */
void preload_replace(const char *path);
/* A file that opens, and whose reads give EPERM. */
void preload_unreadable(const char *path);
/* A character device. @mode and @group are for stat(); refusing is up to the driver's open(). */
void preload_node(const char *path, const struct preload_driver *driver, unsigned int major,
		  unsigned int minor, mode_t mode, gid_t group);
/* Formats a path. The result lasts for the thread's next three calls. */
PRELOAD_PRINTF(1) const char *preload_path(const char *format, ...);

struct preload_pci {
	uint16_t vendor, device, subsystem_vendor, subsystem_device;
	uint32_t class_code;
	uint8_t revision;
	uint64_t bar_bytes[6]; /* one that an empty slot follows is 64 bits wide */
	const char *driver;
};

/* Puts a card in /sys/bus/pci/devices, unless it is there already, as it is in the VM. */
void preload_pci_device(const struct preload_card *card, const struct preload_pci *pci);

/* The file behind a descriptor, or NULL if it is no stand-in's. Put it when done. */
struct preload_file *preload_file_get(int descriptor);
void preload_file_put(struct preload_file *file);
/* Whether poll() and its kin find the file readable. At first they do not. */
void preload_set_readable(struct preload_file *file, bool readable);

/* copy_from_user() and copy_to_user(): false for memory that the process cannot so use. */
bool preload_copy_in(void *to, const void *user, size_t size);
bool preload_copy_out(void *user, const void *from, size_t size);
/* Whether every page of the range is mapped. */
bool preload_is_mapped(const void *address, size_t size);

/* Misuse that the real driver leaves undefined, or something not simulated. It fails the run. */
PRELOAD_PRINTF(2) void preload_complain(const char *who, const char *format, ...);
/* Zeros. It aborts if the host has no memory. */
void *preload_allocate(size_t size);
/* A detached thread that takes no signal. */
void preload_thread(void *(*run)(void *), void *argument);
uint64_t preload_nanoseconds(void);

/*
 * For tests, through dlsym(). @call is "open", "ioctl" or "mmap", on a stand-in's node, or "any".
 * RIG_SIM_FAIL=CALL:N[:ERRNO] is sim_fail_call() at the start of each process.
 */
uint64_t sim_count_calls(const char *call);
/* The @nth such call from now fails with @error, before its driver sees it. 0 is never. */
void sim_fail_call(const char *call, uint64_t nth, int error);
/* Open files, mappings, and whatever the drivers count. */
size_t sim_live_objects(void);

#endif
