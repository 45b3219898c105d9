/* SPDX-License-Identifier: MIT */
/* The calling thread's message, which rig_error_message() returns. */
#ifndef RIG_CORE_ERROR_H
#define RIG_CORE_ERROR_H

#include <errno.h>

/* Room for a compiler's log. A longer message is cut, and then ends in "...". */
#define ERROR_MESSAGE_MAX 8192

void error_format(const char *format, ...) __attribute__((cold, format(printf, 1, 2)));
void error_format_prefix(const char *format, ...) __attribute__((cold, format(printf, 1, 2)));
void error_append(const char *format, ...) __attribute__((cold, format(printf, 1, 2)));

/* Each gives @err, a negative errno. The arguments may include the current message. */
#define error_set(err, ...) (error_format(__VA_ARGS__), (err))
/* Puts "PREFIX: " before the current message. */
#define error_prefix(err, ...) (error_format_prefix(__VA_ARGS__), (err))

#define error_no_memory() error_set(-ENOMEM, "out of host memory")

#endif
