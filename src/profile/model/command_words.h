/** @file What a process's command comes to, in a few words. */
#pragma once
#include "profile/model/threads.h"

/** Adds its title's and its arguments' words, without their quotes. */
void hw_command_words(const struct hw_process *process, struct hw_arena *arena, hw_texts *ret);
/** The first argument that is a file of source, or NULL. */
const char *hw_source_argument(const struct hw_process *process, struct hw_arena *arena);
/** Its title; or "cc1plus ... parser.cc"; or its arguments, with the program's folder left out. */
const char *hw_brief_process(const struct hw_process *process, struct hw_arena *arena);
