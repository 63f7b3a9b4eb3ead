#include "record/output/deleted_result.h"

/** Windows lets no one open a file that has been deleted, so there is no finding one. */
void hw_list_deleted_results(const char *path, struct hw_arena *arena, hw_texts *ret)
{
}
