// SPDX-License-Identifier: MIT
/* The stand-in libobjc, and NSObject. */
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "metal/runtime.h"

#define OBJECT_MAGIC  UINT64_C(0x6f626a6563742121)
#define CLASSES_MAX   32
#define SELECTORS_MAX 256
#define SELECTOR_MAX  96
#define POOLED_MAX    4096
#define LARGE_STRUCT  "{QQQ}"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char selectors[SELECTORS_MAX][SELECTOR_MAX];
static struct object classes[CLASSES_MAX];
static size_t class_count;
static struct object *_Atomic newest;
static atomic_long references;
static pid_t first_process;

/* The thread's pools, one after another. Each starts with a NULL. */
static __thread void *pooled[POOLED_MAX];
static __thread size_t pooled_count;

void sim_objc_complain(const char *format, ...)
{
	const char *path = getenv("RIG_SIM_COMPLAINTS");
	int file = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
	char message[512];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	dprintf(file < 0 ? STDERR_FILENO : file, "Metal: %s\n", message);
	if (file < 0)
		abort();
	close(file);
}

void sim_objc_abort(void)
{
	_exit(1);
}

static struct object *alive(void *pointer, const char *use)
{
	struct object *object = pointer;

	REQUIRE((uintptr_t)object >= 4096 && object->magic == OBJECT_MAGIC, "%s: %p is no object",
		use, pointer);
	REQUIRE(object->is_class || object->references > 0, "%s: the %s has been deallocated", use,
		object->class->name);
	return object;
}

void *sim_objc_expect(void *object, const struct class *class)
{
	const struct class *actual = alive(object, class->name)->class;

	REQUIRE(actual == class, "a %s was given for a %s", actual->name, class->name);
	return object;
}

void *sim_objc_create(const struct class *class)
{
	struct object *object = calloc(1, class->bytes);

	REQUIRE(object, "the host has no memory for the simulator");
	object->magic = OBJECT_MAGIC;
	object->class = class;
	object->references = 1;
	object->older = atomic_exchange(&newest, object);
	references++;
	return object;
}

void sim_objc_make_permanent(void *object)
{
	alive(object, "keep");
	references--;
}

void *sim_objc_retain(void *object)
{
	if (object) {
		alive(object, "retain")->references++;
		references++;
	}
	return object;
}

void sim_objc_release(void *pointer)
{
	struct object *object = pointer;

	if (!object)
		return;
	if (!--alive(object, "release")->references && object->class->destroy)
		object->class->destroy(object);
	references--;
}

static void add_to_pools(void *object)
{
	REQUIRE(pooled_count < POOLED_MAX, "a thread's pools hold %d objects", POOLED_MAX);
	pooled[pooled_count++] = object;
}

void *sim_objc_autorelease(void *object)
{
	if (object) {
		REQUIRE(pooled_count, "a %s is autoreleased with no pool in place",
			alive(object, "autorelease")->class->name);
		add_to_pools(object);
	}
	return object;
}

EXPORTED void *objc_autoreleasePoolPush(void);
void *objc_autoreleasePoolPush(void)
{
	add_to_pools(NULL);
	return &pooled[pooled_count - 1];
}

EXPORTED void objc_autoreleasePoolPop(void *pool);
void objc_autoreleasePoolPop(void *pool)
{
	while (pooled_count && pooled[pooled_count - 1])
		sim_objc_release(pooled[--pooled_count]);
	REQUIRE(pooled_count && pool == &pooled[pooled_count - 1],
		"a pool is popped that is not its thread's innermost");
	pooled_count--;
}

long sim_objc_references(void)
{
	return references;
}

__attribute__((destructor)) static void report_leaks(void)
{
	const char *wanted = getenv("RIG_SIM_LEAKS");

	if (!wanted || !*wanted || !references || getpid() != first_process)
		return;
	for (const struct object *object = newest; object; object = object->older)
		if (object->references)
			sim_objc_complain("at exit, a %s has %ld references", object->class->name,
					  (long)object->references);
}

EXPORTED SEL sel_registerName(const char *name);
SEL sel_registerName(const char *name)
{
	size_t i = 0;

	pthread_mutex_lock(&lock);
	while (i < SELECTORS_MAX && selectors[i][0] && strcmp(selectors[i], name) != 0)
		i++;
	REQUIRE(i < SELECTORS_MAX && strlen(name) < SELECTOR_MAX, "no room for the selector %s",
		name);
	if (!selectors[i][0])
		snprintf(selectors[i], SELECTOR_MAX, "%s", name);
	first_process = first_process ?: getpid();
	pthread_mutex_unlock(&lock);
	return selectors[i];
}

void sim_objc_register(const struct class *class)
{
	REQUIRE(class_count < CLASSES_MAX, "there are too many classes");
	classes[class_count++] =
		(struct object){ .magic = OBJECT_MAGIC, .class = class, .is_class = true };
}

EXPORTED void *objc_lookUpClass(const char *name);
void *objc_lookUpClass(const char *name)
{
	for (size_t i = 0; i < class_count; i++)
		if (!strcmp(classes[i].class->name, name))
			return &classes[i];
	return NULL;
}

static const struct class root_class;

static const struct method *find_method(const struct class *class, bool of_class, const char *name)
{
	for (;; class = class->parent ?: &root_class) {
		const struct method *method = of_class ? class->class_methods : class->methods;

		for (; method && method->selector; method++)
			if (!strcmp(method->selector, name))
				return method;
		if (class == &root_class)
			return NULL;
	}
}

const char *sim_objc_types(const char *class_name, const char *selector)
{
	const struct object *class = objc_lookUpClass(class_name);
	const struct method *method = NULL;

	if (class)
		method = find_method(class->class, false, selector) ?:
				 find_method(class->class, true, selector);
	return method ? method->types : NULL;
}

static void *allocate(struct object *class, SEL selector)
{
	return sim_objc_create(class->class);
}

static void *itself(void *self, SEL selector)
{
	return self;
}

static uint64_t responds(struct object *self, SEL selector, SEL asked)
{
	return BOOL_RESULT(find_method(self->class, self->is_class, asked));
}

static const struct class root_class = {
	.name = "NSObject",
	.bytes = sizeof(struct object),
	.class_methods = METHODS({ "alloc", "@", allocate }),
	.methods = METHODS({ "init", "@", itself }, { "retain", "@", sim_objc_retain },
			   { "release", "v", sim_objc_release },
			   { "respondsToSelector:", "c:", responds }),
};

__attribute__((constructor)) static void register_root(void)
{
	sim_objc_register(&root_class);
}

static void *send_to_nil(void)
{
	return NULL;
}

/*
 * Arguments after a struct are in places that depend on the processor, so the methods check them.
 */
static void check_objects(const struct method *method, void *const *arguments, size_t count)
{
	const char *types = method->types[0] == '{' ? strchr(method->types, '}') : method->types;

	for (size_t i = 0; i < count && types[i + 1] && types[i + 1] != '{'; i++)
		if (types[i + 1] == '@' && arguments[i])
			alive(arguments[i], method->selector);
}

void *resolve_message(void *const *registers, size_t count, bool returns_in_memory)
{
	const struct method *method;
	SEL selector = registers[1];
	const struct object *self;

	REQUIRE((uintptr_t)selector - (uintptr_t)selectors < sizeof(selectors),
		"a message's selector is not a registered one");
	REQUIRE(getpid() == first_process, "%s is sent in the child of a fork", selector);
	if (!registers[0]) {
		REQUIRE(!returns_in_memory, "%s is sent to nil, which leaves its result unset",
			selector);
		return send_to_nil;
	}
	self = alive(registers[0], selector);
	method = find_method(self->class, self->is_class, selector);
	REQUIRE(method, "%c[%s %s]: unrecognized selector", "-+"[self->is_class], self->class->name,
		selector);
	REQUIRE(pooled_count, "%s is sent with no autorelease pool in place", selector);
#ifdef __x86_64__
	REQUIRE(returns_in_memory == !strncmp(method->types, LARGE_STRUCT, strlen(LARGE_STRUCT)),
		"%s is sent through the wrong one of objc_msgSend and objc_msgSend_stret",
		selector);
#endif
	check_objects(method, registers + 2, count - 2);
	return method->function;
}
