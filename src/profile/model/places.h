/** @file Words for a place in the program. The caller frees each. */
#pragma once
#include "profile/calls/call_tree.h"

/** "server+0x1a2f3", for a node that has a location. */
char *hw_node_address(const struct hw_calls *calls, uint32_t node);
/** "queue_create locks.c:30", or with no line the address. */
char *hw_node_place(const struct hw_calls *calls, uint32_t id);
/** "main (app.c:12)", or with no line the module. */
char *hw_line_place(const struct hw_calls *calls, uint32_t function, uint32_t file, uint32_t line);
