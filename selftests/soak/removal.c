// SPDX-License-Identifier: MIT
/* A card is taken away while one thread waits on it and another submits work. For scripts/vm. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "soak/soak.h"

#define DRIVER	   "/sys/bus/pci/drivers/rig/"
#define WAITING_US 50000

/* Takes the card at @bus away, or brings it back. */
typedef void move_fn(const char *bus, bool is_present);

struct scene {
	struct bench bench;
	struct rig_queue *second;
	struct rig_buffer *gate, *mapped;
};

static void expect_removed(int err, const char *who)
{
	const char *cause = rig_error_message();

	if (err != -ENODEV ||
	    !(strstr(cause, "unbound or removed") || strstr(cause, "left the bus")))
		fail("%s got %d: %s", who, err, cause);
}

static void *wait_for_gate(void *argument)
{
	struct scene *scene = argument;

	expect_removed(rig_queue_finish(scene->bench.queue), "the waiting thread");
	return NULL;
}

static void *submit(void *argument)
{
	struct scene *scene = argument;
	int err = 0;

	while (!err) {
		err = launch_step(&scene->bench, scene->second, scene->mapped, scene->mapped, 1,
				  NULL);
		err = err ?: rig_queue_finish(scene->second);
	}
	expect_removed(err, "the submitting thread");
	return NULL;
}

static void remove_once(move_fn *move)
{
	struct holdings kept = holdings_now();
	pthread_t waiter, submitter;
	struct rig_device *device;
	struct rig_buffer *late;
	struct scene scene;
	char bus[24];

	MUST(bench_open(&scene.bench));
	device = scene.bench.device;
	snprintf(bus, sizeof(bus), "%s", rig_device_get_info(device)->gpu->bus);
	MUST(rig_queue_create(device, NULL, &scene.second));
	MUST(rig_buffer_alloc(device, RIG_MEMORY_MAPPED, STEP_BYTES, &scene.mapped));
	MUST(rig_buffer_alloc(device, RIG_MEMORY_PINNED, sizeof(struct gate), &scene.gate));
	memset(rig_buffer_host(scene.gate), 0, sizeof(struct gate));
	MUST(launch_gate(&scene.bench, scene.gate));
	await_entry(rig_buffer_host(scene.gate));
	MUST(pthread_create(&waiter, NULL, wait_for_gate, &scene));
	MUST(pthread_create(&submitter, NULL, submit, &scene));
	usleep(WAITING_US);

	move(bus, false);
	MUST(pthread_join(waiter, NULL));
	MUST(pthread_join(submitter, NULL));
	EXPECT(-ENODEV, rig_device_status(device));
	EXPECT(-ENODEV, rig_buffer_alloc(device, RIG_MEMORY_DEVICE, 1, &late));
	/* The program's own pointers into the card must not kill it. */
	memset(rig_buffer_host(scene.mapped), 1, STEP_BYTES);
	memset(rig_buffer_host(scene.gate), 1, sizeof(struct gate));
	rig_buffer_free(scene.mapped);
	rig_close(device);
	expect_holdings(kept, "after closing a removed card");
	move(bus, true);
}

/* Each open but the first shows that the card has come back. */
static void remove_often(move_fn *move, unsigned long count)
{
	for (unsigned long i = 0; i < count; i++)
		remove_once(move);
	MUST(live_once());
}

static void set_bound(const char *bus, bool is_present)
{
	const char *path = is_present ? DRIVER "bind" : DRIVER "unbind";
	FILE *file = fopen(path, "we");

	if (!file || fputs(bus, file) < 0 || fclose(file))
		fail("cannot write %s to %s: %s", bus, path, strerror(errno));
}

static void set_plugged(const char *bus, bool is_present)
{
	const char *command = is_present ? "plug" : "unplug";
	pid_t child = fork();

	if (!child) {
		execlp("simctl", "simctl", bus, command, NULL);
		fail("cannot run simctl: %s", strerror(errno));
	}
	if (!child_succeeds(child))
		fail("cannot %s %s", command, bus);
}

void soak_unbind(unsigned long count)
{
	remove_often(set_bound, count);
}

void soak_unplug(unsigned long count)
{
	remove_often(set_plugged, count);
}
