/* SPDX-License-Identifier: MIT */
/* The stand-in Metal's objects. Its selectors, types and values follow Apple's metal-cpp. */
#ifndef SIM_METAL_METAL_H
#define SIM_METAL_METAL_H

#include "metal/runtime.h"

#define BUFFER_SLOTS	    31
#define PARAMETERS_MAX	    40
#define THREADGROUP_BYTES   32768
#define THREADGROUP_THREADS 1024

#define REGISTER_CLASSES(...)                                            \
	__attribute__((constructor)) static void register_classes(void)  \
	{                                                                \
		const struct class *const all[] = { __VA_ARGS__, NULL }; \
                                                                         \
		for (size_t i = 0; all[i]; i++)                          \
			sim_objc_register(all[i]);                       \
	}

/* Defines a method that gives a value. */
#define GETTER(name, type, value)                                  \
	static uint64_t name(__typeof__(type) *self, SEL selector) \
	{                                                          \
		return (uint64_t)(value);                          \
	}

struct size {
	uint64_t width, height, depth;
};

struct range {
	uint64_t location, length;
};

/* foundation.c. Objects come with one reference. */
struct string {
	struct object object;
	char *text;
};

struct array {
	struct object object;
	size_t count;
	void **items;
};

struct data {
	struct object object;
	size_t size;
	char *bytes; /* and then a NUL */
};

extern const struct class string_class, array_class, dictionary_class, data_class;

void *must(void *allocation);
struct string *new_string(const char *text);
void *new_error(int64_t code, const char *description);
/* Takes over the caller's reference. */
void array_add(struct array *array, void *item);
EXPORTED void *dispatch_data_create(const void *bytes, size_t size, void *queue, void *destructor);

/* device.c */
struct device {
	struct object object;
	uint64_t registry_id;
	bool is_apple;
	_Atomic uint64_t allocated;
};

struct buffer {
	struct object object;
	struct device *device;
	uint64_t length;
	bool is_private, is_borrowed;
	uint8_t *bytes;
};

extern const struct class buffer_class;

/* Whether a test has asked for the object that is about to be made to be nil. */
bool creation_fails(void);

/* compiler.c */
enum source {
	FROM_BUFFER,
	FROM_THREADGROUP,
	FROM_TEXTURE,
	FROM_THREAD_IN_GRID,
	FROM_THREAD_IN_GROUP,
	FROM_GROUP_IN_GRID,
	FROM_THREADS_PER_GROUP,
	FROM_GROUPS_PER_GRID,
	FROM_THREADS_PER_GRID,
	SOURCE_COUNT,
};

struct parameter {
	char name[64];
	enum source source;
	uint64_t index, bytes, alignment;
	bool is_const;
};

struct shader {
	char name[64];
	bool is_kernel, has_barrier, has_constants;
	uint64_t static_bytes;
	size_t parameter_count;
	struct parameter parameters[PARAMETERS_MAX];
	void (*run)(void **arguments); /* one thread */
};

/*
 * Gives the compiler's log, which the caller frees, or NULL. Shaders last as long as the process.
 */
char *compile(const char *source, struct shader **shaders, size_t *count);

/* library.c */
struct pipeline {
	struct object object;
	struct device *device;
	const struct shader *shader;
};

extern const struct class pipeline_class;

void *new_library_with_source(struct device *device, SEL selector, void *source, void *options,
			      void **error);
void *new_library_with_data(struct device *device, SEL selector, void *data, void **error);
void *new_pipeline(struct device *device, SEL selector, void *function, uint64_t options,
		   void **reflection, void **error);

/* dispatch.c */
struct dispatch {
	const struct shader *shader;
	struct size groups, threads;
	void *bound[PARAMETERS_MAX]; /* for each parameter that is a buffer */
};

void run_dispatch(const struct dispatch *dispatch);

/* queue.c */
struct event {
	struct object object;
	uint64_t value;
};

struct command {
	struct command *next;
	enum {
		WAIT,
		SIGNAL,
		COPY,
		FILL,
		DISPATCH
	} kind;
	struct event *event;
	uint64_t value; /* an event's, or a fill's */
	uint8_t *to, *from;
	uint64_t bytes;
	struct dispatch dispatch;
};

struct command_buffer {
	struct object object;
	struct device *device;
	struct queue *queue;
	struct command_buffer *next;
	uint64_t status;
	int64_t error_code;
	double end_time;
	struct command *first, *last;
	struct array *held; /* what its commands use */
	bool is_encoding;
	size_t pass_count;
	const void *last_fence; /* that the latest pass updated */
};

struct command *add_command(struct command_buffer *commands, struct command command);
void *new_queue(struct device *device, SEL selector, uint64_t max_command_buffers);
void *new_shared_event(struct device *device, SEL selector);

/* encoder.c */
void *new_fence(struct device *device, SEL selector);
void *new_compute_encoder(struct command_buffer *commands, SEL selector);
void *new_blit_encoder(struct command_buffer *commands, SEL selector);

/*
 * For tests. After @count more objects one is nil; the result is what was left of the last count.
 */
EXPORTED long sim_metal_fail_creation(long count);
/* The next command buffer to be committed ends with that MTLCommandBufferError. */
EXPORTED void sim_metal_fail_command_buffer(int64_t code);
EXPORTED long sim_metal_commits(void);

#endif
