/** @file Puts the styles, the modules and the data together as one HTML file. */
#pragma once
#include "html/sheet.h"

/** `start` is the module to run, under page/. It frees the book. */
void hw_write_document(struct hw_book *book, const char *start, hw_buffer *to);
