// SPDX-License-Identifier: MIT
/* Command queues, each with a thread that runs its command buffers, and shared events. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "metal/metal.h"

enum {
	NOT_ENQUEUED,
	COMMITTED = 2,
	COMPLETED = 4,
	FAILED = 5
};

struct queue {
	struct object object;
	struct device *device;
	uint64_t room; /* for command buffers that have not completed */
	struct command_buffer *first, *last;
	struct command last_signal; /* with which the latest of those ends */
	bool is_gone;
	pthread_cond_t has_work;
};

/* For queues, events and statuses. A release under it may take it again. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pthread_cond_t signalled = PTHREAD_COND_INITIALIZER;
static _Atomic int64_t next_error;
static atomic_long commits;

static const struct class event_class = { .name = "MTLSharedEvent", .bytes = sizeof(struct event) };

void sim_metal_fail_command_buffer(int64_t code)
{
	next_error = code;
}

long sim_metal_commits(void)
{
	return commits;
}

void *new_shared_event(struct device *device, SEL selector)
{
	return creation_fails() ? NULL : sim_objc_create(&event_class);
}

struct command *add_command(struct command_buffer *commands, struct command command)
{
	struct command *added = must(malloc(sizeof(*added)));

	*added = command;
	*(commands->last ? &commands->last->next : &commands->first) = added;
	commands->last = added;
	return added;
}

static void run_work(const struct command *command)
{
	pthread_mutex_unlock(&lock);
	if (command->kind == COPY)
		memcpy(command->to, command->from, command->bytes);
	else if (command->kind == FILL)
		memset(command->to, (int)command->value, command->bytes);
	else
		run_dispatch(&command->dispatch);
	pthread_mutex_lock(&lock);
}

/* One that fails does no work, but still signals. One with no pass gets no time. */
static void run(struct command_buffer *commands)
{
	bool does_work = !commands->error_code && !*(getenv("RIG_SIM_RETIRE_ONLY") ?: "");
	struct timespec now;

	for (const struct command *command = commands->first; command; command = command->next) {
		if (command->kind == WAIT) {
			while (command->event->value < command->value)
				pthread_cond_wait(&signalled, &lock);
		} else if (command->kind == SIGNAL) {
			REQUIRE(command->value > command->event->value,
				"an event's value does not rise");
			command->event->value = command->value;
			pthread_cond_broadcast(&signalled);
		} else if (does_work) {
			run_work(command);
		}
	}
	clock_gettime(CLOCK_MONOTONIC, &now);
	commands->end_time = commands->pass_count ? now.tv_sec + now.tv_nsec / 1e9 : 0;
	commands->status = commands->error_code ? FAILED : COMPLETED;
}

static void *serve(void *object)
{
	struct queue *queue = object;

	pthread_mutex_lock(&lock);
	while (!queue->is_gone) {
		struct command_buffer *commands = queue->first;

		if (!commands) {
			pthread_cond_wait(&queue->has_work, &lock);
			continue;
		}
		run(commands);
		queue->first = commands->next;
		queue->room++;
		sim_objc_release(commands);
	}
	pthread_mutex_unlock(&lock);
	return NULL;
}

static void encode_event(struct command_buffer *self, SEL selector, struct command command)
{
	REQUIRE(!self->status && !self->is_encoding,
		"%s is sent to a command buffer that is committed, or has an encoder", selector);
	array_add(self->held, sim_objc_retain(sim_objc_expect(command.event, &event_class)));
	add_command(self, command);
}

static void encode_wait(struct command_buffer *self, SEL selector, struct event *event,
			uint64_t value)
{
	encode_event(self, selector,
		     (struct command){ .kind = WAIT, .event = event, .value = value });
}

static void encode_signal(struct command_buffer *self, SEL selector, struct event *event,
			  uint64_t value)
{
	encode_event(self, selector,
		     (struct command){ .kind = SIGNAL, .event = event, .value = value });
}

static bool waits_for(const struct command *command, const struct command *signal)
{
	return command && command->kind == WAIT && command->event == signal->event &&
	       command->value == signal->value;
}

/* Metal starts a queue's command buffers in order, but lets them overlap. */
static void commit(struct command_buffer *self, SEL selector)
{
	struct queue *queue = self->queue;

	pthread_mutex_lock(&lock);
	REQUIRE(!self->status && !self->is_encoding,
		"a command buffer is committed twice, or with an encoder open");
	REQUIRE(!queue->first || waits_for(self->first, &queue->last_signal),
		"a command buffer could overtake the one before it");
	queue->last_signal =
		self->last && self->last->kind == SIGNAL ? *self->last : (struct command){ 0 };
	self->status = COMMITTED;
	self->error_code = atomic_exchange(&next_error, 0);
	*(queue->first ? &queue->last->next : &queue->first) = sim_objc_retain(self);
	queue->last = self;
	commits++;
	pthread_cond_signal(&queue->has_work);
	pthread_mutex_unlock(&lock);
}

static uint64_t status(struct command_buffer *self, SEL selector)
{
	uint64_t now;

	pthread_mutex_lock(&lock);
	now = self->status;
	pthread_mutex_unlock(&lock);
	return now;
}

static void *error(struct command_buffer *self, SEL selector)
{
	if (status(self, selector) != FAILED)
		return NULL;
	return sim_objc_autorelease(
		new_error(self->error_code, "the stand-in was told to fail it"));
}

static double end_time(struct command_buffer *self, SEL selector)
{
	REQUIRE(status(self, selector) >= COMPLETED,
		"%s is read before the command buffer completes", selector);
	return self->end_time;
}

static void destroy_command_buffer(void *object)
{
	struct command_buffer *commands = object;

	for (struct command *command = commands->first, *next; command; command = next) {
		next = command->next;
		free(command);
	}
	pthread_mutex_lock(&lock);
	commands->queue->room += commands->status == NOT_ENQUEUED;
	pthread_mutex_unlock(&lock);
	sim_objc_release(commands->held);
	sim_objc_release(commands->queue);
}

static const struct class command_buffer_class = {
	.name = "MTLCommandBuffer",
	.bytes = sizeof(struct command_buffer),
	.destroy = destroy_command_buffer,
	.methods = METHODS({ "computeCommandEncoder", "@", new_compute_encoder },
			   { "blitCommandEncoder", "@", new_blit_encoder },
			   { "encodeWaitForEvent:value:", "v@Q", encode_wait },
			   { "encodeSignalEvent:value:", "v@Q", encode_signal },
			   { "commit", "v", commit }, { "status", "Q", status },
			   { "error", "@", error }, { "GPUEndTime", "d", end_time }),
};

static void *command_buffer(struct queue *self, SEL selector)
{
	struct command_buffer *commands;

	if (creation_fails())
		return NULL;
	pthread_mutex_lock(&lock);
	REQUIRE(self->room--, "%s would block without bound: the queue is full", selector);
	pthread_mutex_unlock(&lock);
	commands = sim_objc_create(&command_buffer_class);
	commands->device = self->device;
	commands->queue = sim_objc_retain(self);
	commands->held = sim_objc_create(&array_class);
	return sim_objc_autorelease(commands);
}

static void destroy_queue(void *object)
{
	struct queue *queue = object;

	pthread_mutex_lock(&lock);
	queue->is_gone = true;
	pthread_cond_signal(&queue->has_work);
	pthread_mutex_unlock(&lock);
}

static const struct class queue_class = {
	.name = "MTLCommandQueue",
	.bytes = sizeof(struct queue),
	.destroy = destroy_queue,
	.methods = METHODS({ "commandBuffer", "@", command_buffer }),
};

void *new_queue(struct device *device, SEL selector, uint64_t max_command_buffers)
{
	struct queue *queue;
	pthread_t thread;

	if (creation_fails())
		return NULL;
	queue = sim_objc_create(&queue_class);
	queue->device = device;
	queue->room = max_command_buffers;
	pthread_cond_init(&queue->has_work, NULL);
	REQUIRE(!pthread_create(&thread, NULL, serve, queue), "the host has no thread for a queue");
	pthread_detach(thread);
	return queue;
}

REGISTER_CLASSES(&command_buffer_class, &queue_class)
