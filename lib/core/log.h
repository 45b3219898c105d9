/* SPDX-License-Identifier: MIT */
/* The file that $RIG_LOG names. Each line is written at once, so a crash loses none. */
#ifndef RIG_CORE_LOG_H
#define RIG_CORE_LOG_H

#include <stdbool.h>

/* Opens the file, the first time that $RIG_LOG is set. The core calls it for each open. */
int log_start(void);

bool log_is_on(void);

/* Adds the time, @source (a bus address or a GPU's name) and the newline. Keeps errno. */
void log_line(const char *source, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
