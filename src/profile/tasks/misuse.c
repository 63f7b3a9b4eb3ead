#include "profile/tasks/misuse.h"

#include "base/text/phrases.h"
#include "base/text/strings.h"
#include "profile/model/annotations.h"
#include "profile/model/places.h"

enum { MOST_WARNINGS = 50 };

void hw_misuse_add(struct hw_misuse *misuse, enum hw_mistake mistake, uint32_t label)
{
	uint32_t number = hw_map_number(&misuse->numbers, hw_pair(mistake, label));
	if (number == misuse->found.count)
		hw_vec_push(&misuse->found, (struct hw_mistakes){mistake, label, 0});
	misuse->found.at[number].count++;
}

static void warn(struct hw_stores stores, const struct hw_mistakes *found)
{
	static const struct {
		const char *subject, *fault, *remedy;
	} words[HW_MISTAKE_COUNT] = {
		[HW_STRAY_END] = {"A task end", "had no begin", "It is ignored."},
		[HW_STRAY_OVERLAPPED_END] = {"An overlapped task's end", "had no begin with its id",
					     "It is ignored."},
		[HW_NEVER_ENDED] = {NULL, "never ended",
				    "It is closed where its thread or process ends."},
		[HW_LEFT_OPEN_BY_LIBRARY] = {NULL, "never ended, and its library was unloaded",
					     "It is closed there."},
		[HW_UNKNOWN_PARENT] = {NULL, "named an unknown parent",
				       "It is placed as if it had named none."},
		[HW_UNKNOWN_CHILD] = {"A relation", "named an unknown task", "It is ignored."},
		[HW_OWN_ANCESTOR] = {NULL, "was its own ancestor, in a cycle",
				     "It is made a root."},
		[HW_TOO_DEEP] = {NULL, "was nested over 1,000 deep", "It is shown at that depth."},
		[HW_NO_NAME] = {NULL, "had a NULL or empty name", "Its time is kept."},
		[HW_NO_DOMAIN] = {NULL, "had a NULL domain, or one with no name",
				  "Its time is kept."},
	};
	const struct hw_frame_row *site = hw_label_site(stores.calls, found->label);
	HW_AUTO_FREE char *where =
		site ? hw_line_place(stores.calls, HW_PSEUDO_COUNT + site->function, site->file,
				     site->line)
		     : NULL;
	const char *subject = words[found->mistake].subject;
	HW_AUTO_FREE char *task =
		subject ? NULL : hw_format("Task %s", hw_label_name(stores.calls, found->label));
	hw_warn(stores.warnings, "%s%s%s%s %s (%s time%s). %s", subject ? subject : task,
		!where	  ? ""
		: subject ? " in "
			  : ", begun in ",
		where ? where : "", where && !subject ? "," : "", words[found->mistake].fault,
		hw_grouped(found->count).text, hw_plural(found->count),
		words[found->mistake].remedy);
}

void hw_misuse_report(struct hw_misuse *misuse, struct hw_stores stores)
{
	for (size_t i = 0; i < HW_MIN(misuse->found.count, MOST_WARNINGS); i++)
		warn(stores, &misuse->found.at[i]);
	if (misuse->found.count > MOST_WARNINGS)
		hw_warn(stores.warnings, "Tasks are misused in %zu more ways or places.",
			misuse->found.count - MOST_WARNINGS);
	uint64_t lost = hw_result_number(stores.calls->result, HW_FACT_LOST_NOTES);
	if (lost)
		hw_warn(stores.warnings,
			"%s of the program's annotations, locks and calls were lost, as they came "
			"faster than they could be stored. Tasks, pauses or wakers are missing.",
			hw_grouped(lost).text);
	hw_map_deinit(&misuse->numbers);
	hw_vec_deinit(&misuse->found);
}
