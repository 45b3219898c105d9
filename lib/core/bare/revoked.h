/* SPDX-License-Identifier: MIT */
/*
 * When a card is unbound or removed, the module revokes its mappings, and touching one raises
 * SIGBUS. While a card is watched, a handler puts zeroed memory in place of such a mapping, so that
 * the device is lost and the program is not. Any other SIGBUS goes to the handler that was there.
 */
#ifndef RIG_CORE_BARE_REVOKED_H
#define RIG_CORE_BARE_REVOKED_H

#include <stdatomic.h>

/* *@flag is set before any mapping of @fd is replaced. */
int revoked_watch(int fd, atomic_bool *flag);

/* Takes a flag that is not being watched. */
void revoked_forget(atomic_bool *flag);

#endif
