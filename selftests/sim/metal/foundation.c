// SPDX-License-Identifier: MIT
/* Strings, arrays, errors and libdispatch's data. */
#include <stdlib.h>
#include <string.h>

#include "metal/metal.h"

#define UTF8_ENCODING 4

struct error {
	struct object object;
	int64_t code;
	struct string *description;
};

void *must(void *allocation)
{
	REQUIRE(allocation, "the host has no memory for the simulator");
	return allocation;
}

struct string *new_string(const char *text)
{
	struct string *string = sim_objc_create(&string_class);

	string->text = must(strdup(text));
	return string;
}

static bool is_utf8(const unsigned char *text)
{
	while (*text) {
		int ones = __builtin_clz(~((unsigned int)*text++ << 24));

		if (ones == 1 || ones > 4)
			return false;
		for (; ones > 1; ones--)
			if ((*text++ & 0xc0) != 0x80)
				return false;
	}
	return true;
}

static void *string_with(void *class, SEL selector, const char *text, uint64_t encoding)
{
	REQUIRE(text && encoding == UTF8_ENCODING, "%s takes UTF-8 text", selector);
	return is_utf8((const unsigned char *)text) ? sim_objc_autorelease(new_string(text)) : NULL;
}

/* Text that is kept past its pool reads as nonsense. */
static void destroy_string(void *object)
{
	struct string *string = object;

	memset(string->text, '?', strlen(string->text));
}

GETTER(string_text, struct string, self->text)

const struct class string_class = {
	.name = "NSString",
	.bytes = sizeof(struct string),
	.destroy = destroy_string,
	.class_methods = METHODS({ "stringWithCString:encoding:", "@*Q", string_with }),
	.methods = METHODS({ "UTF8String", "*", string_text }),
};

void array_add(struct array *array, void *item)
{
	array->items = must(reallocarray(array->items, array->count + 1, sizeof(item)));
	array->items[array->count++] = item;
}

static void destroy_array(void *object)
{
	struct array *array = object;

	for (size_t i = 0; i < array->count; i++)
		sim_objc_release(array->items[i]);
	free(array->items);
}

static void *array_at(struct array *self, SEL selector, uint64_t index)
{
	REQUIRE(index < self->count, "index %lu is beyond an array of %zu", index, self->count);
	return self->items[index];
}

GETTER(array_count, struct array, self->count)

const struct class array_class = {
	.name = "NSArray",
	.bytes = sizeof(struct array),
	.destroy = destroy_array,
	.methods = METHODS({ "count", "Q", array_count }, { "objectAtIndex:", "@Q", array_at }),
};

const struct class dictionary_class = {
	.name = "NSDictionary",
	.bytes = sizeof(struct array),
	.destroy = destroy_array,
	.methods = METHODS({ "count", "Q", array_count }),
};

static void destroy_error(void *error)
{
	sim_objc_release(((struct error *)error)->description);
}

GETTER(error_code, struct error, self->code)
GETTER(error_description, struct error, self->description)

static const struct class error_class = {
	.name = "NSError",
	.bytes = sizeof(struct error),
	.destroy = destroy_error,
	.methods = METHODS({ "code", "q", error_code },
			   { "localizedDescription", "@", error_description }),
};

void *new_error(int64_t code, const char *description)
{
	struct error *error = sim_objc_create(&error_class);

	error->code = code;
	error->description = new_string(description);
	return error;
}

static void destroy_data(void *data)
{
	free(((struct data *)data)->bytes);
}

const struct class data_class = { .name = "OS_dispatch_data",
				  .bytes = sizeof(struct data),
				  .destroy = destroy_data };

void *dispatch_data_create(const void *bytes, size_t size, void *queue, void *destructor)
{
	struct data *data = sim_objc_create(&data_class);

	REQUIRE(!queue && !destructor, "the stand-in has no dispatch queues and no blocks");
	data->size = size;
	data->bytes = memcpy(must(calloc(1, size + 1)), bytes, size);
	return data;
}

EXPORTED void dispatch_release(void *data);
void dispatch_release(void *data)
{
	sim_objc_release(sim_objc_expect(data, &data_class));
}

REGISTER_CLASSES(&string_class, &array_class, &dictionary_class, &error_class)
