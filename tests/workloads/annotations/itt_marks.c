/* All that ITT can say besides tasks. test_marks.py has the right answers. */
#include "itt_cases.h"

WORK(draw, 0.03)
WORK(load, 0.05)
WORK(between, 0.05)
/* A preemption at a region's edge takes the stack of the nearest sample, which this then gives. */
WORK(margin, 0.005)
WORK(noticed_work, 0.1)
WORK(ignored_work, 0.1)

static void *end_frame(void *unused)
{
	__itt_frame_end_v3(__itt_domain_create("handed_over"), NULL);
	return NULL;
}

static void frames(void)
{
	__itt_domain *video = __itt_domain_create("video");
	for (int i = 0; i < 3; i++) {
		__itt_metadata_add(video, NONE, NAME("number"), __itt_metadata_s32, 1, &i);
		__itt_frame_begin_v3(video, NULL);
		draw();
		__itt_frame_end_v3(video, NULL);
	}
	margin();
	between();
	margin();
	__itt_region_begin(domain, ID(1), NONE, NAME("loading"));
	load();
	__itt_region_end(domain, ID(1));

	__itt_timestamp now = __itt_get_timestamp();
	__itt_frame_submit_v3(__itt_domain_create("submitted"), NULL, now - 30000000,
			      now - 5000000);
	__itt_frame_begin_v3(__itt_domain_create("handed_over"), NULL);
	on_another_thread(end_frame);

	__itt_domain *chained = __itt_domain_create("chained");
	__itt_id ids[] = {ID(1), ID(2)};
	__itt_frame_begin_v3(chained, &ids[0]);
	__itt_frame_begin_v3(chained, &ids[0]);
	__itt_frame_begin_v3(chained, &ids[1]);
	__itt_frame_end_v3(chained, &ids[1]);
}

static void markers(void)
{
	__itt_thread_set_name("marking");
	SPAN("gap", {
		__itt_marker(domain, NONE, NAME("start"), __itt_scope_global);
		usleep(20000);
		__itt_marker(domain, NONE, NAME("finish"), __itt_scope_track);
	});
	__itt_event saving = __itt_event_create("saving, unterminated", 6);
	__itt_event_start(saving);
	__itt_event_start(__itt_event_create("ping", 4));
	SPAN("saving", usleep(20000));
	__itt_event_end(saving);
	__itt_metadata_str_add(domain, NONE, NAME("build"), "nightly", 0);
}

static __itt_counter early;

static void *count_elsewhere(void *unused)
{
	__itt_counter_inc_delta(early, 10);
	return NULL;
}

static void counters(void)
{
	early = __itt_counter_create("queue", "cases"); /* Before the first call connects. */
	__itt_counter_inc(early);
	on_another_thread(count_elsewhere);
	__itt_counter_dec_delta(early, 4);
	__itt_counter_dec(early);

	__itt_counter heat = __itt_counter_create_typed("heat", "cases", __itt_metadata_double);
	__itt_counter_set_value(heat, &(double){-1.5});
	__itt_counter_set_value(heat, &(double){4.5});
	__itt_counter_destroy(heat);

	__itt_counter_inc_delta_v3(domain, NAME("by_name"), 5);
	__itt_counter_dec_v3(domain, NAME("by_name"));
}

static void *run_named(void *unused)
{
	__itt_thread_set_name("first name");
	__itt_thread_set_name("a name of more than fifteen bytes");
	noticed_work();
	return NULL;
}

static void *run_ignored(void *unused)
{
	__itt_thread_ignore();
	TASK("unseen", NONE, NONE, ignored_work());
	return NULL;
}

static void threads(void)
{
	pthread_t ignored;
	pthread_create(&ignored, NULL, run_ignored, NULL);
	TASK("seen", NONE, NONE, on_another_thread(run_named));
	pthread_join(ignored, NULL);
}

static void detaches(void)
{
	TASK("attached", NONE, NONE, load());
	__itt_detach();
	__itt_resume();
	TASK("detached", NONE, NONE, between());
	exit(7);
}

static void scoped_pauses(void)
{
	__itt_pause_scoped(__itt_collection_scope_offload);
	load();
	__itt_pause_scoped(__itt_collection_scope_host);
	between();
	__itt_resume_scoped(__itt_collection_scope_all);
	draw();
}

int main(int argc, char **argv)
{
	static const struct named_case cases[] = {CASE(frames),
						  CASE(markers),
						  CASE(counters),
						  CASE(threads),
						  CASE(detaches),
						  CASE(scoped_pauses),
						  {0}};
	domain = __itt_domain_create("cases");
	return run_case(cases, argv[1]);
}
