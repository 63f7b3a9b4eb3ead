/* Each way in which ITT shapes a task tree. test_tasks.py has the right trees. */
#include "itt_cases.h"
#include <sys/wait.h>

WORK(first_work, 0.05)
WORK(second_work, 0.05)
WORK(shared_work, 0.05)

static void groups(void)
{
	__itt_task_group(domain, ID(1), NONE, NAME("batch"));
	__itt_task_group(domain, ID(2), ID(1), NAME("shard"));
	for (int i = 0; i < 3; i++)
		LEAF("item", NONE, ID(2));
	LEAF("index", NONE, ID(1));
}

static void relations(void)
{
	__itt_relation_add(domain, ID(2), __itt_relation_is_child_of, ID(1));
	LEAF("owner", ID(1), NONE);
	LEAF("tied_before", ID(2), NONE);
	LEAF("tied_after", ID(3), NONE);
	__itt_relation_add(domain, ID(1), __itt_relation_is_parent_of, ID(3));
	TASK("tied_inside", NONE, NONE,
	     __itt_relation_add_to_current(domain, __itt_relation_is_child_of, ID(1)));
	LEAF("sibling", ID(4), NONE);
	__itt_relation_add(domain, ID(4), __itt_relation_is_sibling_of, ID(1));
}

static void *run_child(void *unused)
{
	LEAF("child", NONE, ID(1));
	return NULL;
}

static void reused_ids(void)
{
	for (int round = 0; round < 4; round++) {
		__itt_id_create(domain, ID(1));
		TASK(round % 2 ? "odd" : "even", ID(1), NONE, {
			for (int i = 0; i <= round; i++)
				on_another_thread(run_child);
		});
		__itt_id_destroy(domain, ID(1));
	}
}

static void early_child(void)
{
	__itt_id_create(domain, ID(1));
	LEAF("old_owner", ID(1), NONE);
	__itt_id_destroy(domain, ID(1));
	__itt_id_create(domain, ID(1));
	on_another_thread(run_child);
	LEAF("new_owner", ID(1), NONE);
}

static void describe_clock(__itt_clock_info *info, void *unused)
{
	info->clock_freq = 1000;
	info->clock_base = 5000;
}

/* A device's work, reported afterwards in milliseconds. */
static void timestamps(void)
{
	__itt_clock_domain *clock = __itt_clock_domain_create(describe_clock, NULL);
	usleep(100000);
	__itt_task_begin_ex(domain, clock, 5010, NONE, NONE, NAME("kernel"));
	__itt_task_begin_ex(domain, clock, 5020, NONE, NONE, NAME("copy"));
	__itt_task_end_ex(domain, clock, 5025);
	__itt_task_end_ex(domain, clock, 5050);
	__itt_task_begin_overlapped_ex(domain, clock, 5030, ID(1), NONE, NAME("transfer"));
	__itt_task_end_overlapped_ex(domain, clock, 5090, ID(1));
	LEAF("afterwards", NONE, NONE);
}

static void metadata(void)
{
	for (int i = 1; i <= 2; i++) {
		BEGIN("load", ID(i), NONE);
		__itt_metadata_add(domain, NONE, NAME("rows"), __itt_metadata_s32, 1, &(int){-i});
		__itt_metadata_add(domain, NONE, NAME("shape"), __itt_metadata_double, 2,
				   ((double[]){0.5, i}));
		__itt_metadata_str_add_with_scope(domain, __itt_scope_task, NAME("file"),
						  "a \"b\".csv and more", 9);
		__itt_formatted_metadata_add(domain, NAME("%s of %d"), "part", i);
		END();
	}
	__itt_metadata_str_add(domain, ID(1), NAME("verdict"), "late", 0);
}

static void *end_request(void *unused)
{
	usleep(20000);
	__itt_task_end_overlapped(domain, ID(1));
	return NULL;
}

static void ended_elsewhere(void)
{
	SPAN("request", {
		__itt_task_begin_overlapped(domain, ID(1), NONE, NAME("request"));
		LEAF("send", NONE, ID(1));
		on_another_thread(end_request);
	});
	usleep(50000);
}

static void overlapping(void)
{
	__itt_task_begin_overlapped(domain, ID(1), NONE, NAME("first"));
	first_work();
	__itt_task_begin_overlapped(domain, ID(2), NONE, NAME("second"));
	shared_work();
	__itt_task_end_overlapped(domain, ID(1));
	second_work();
	__itt_task_end_overlapped(domain, ID(2));
}

static void named_by_function(void)
{
	__itt_task_begin_fn(domain, NONE, NONE, (void *)first_work);
	END();
}

static void recursive(void)
{
	TASK("split", NONE, NONE, TASK("split", NONE, NONE, LEAF("split", NONE, NONE)));
}

static void two_domains(void)
{
	BEGIN("outer", NONE, NONE);
	domain = __itt_domain_create("other");
	LEAF("inner", NONE, NONE);
	domain = __itt_domain_create("cases");
	END();
}

/* Both processes use one id for different tasks. */
static void forks(void)
{
	LEAF("before", NONE, NONE);
	pid_t child = fork();
	TASK(child ? "in_parent" : "in_child", ID(1), NONE, usleep(10000));
	LEAF("step", NONE, ID(1));
	LEAF("before", NONE, NONE);
	if (!child)
		_exit(0);
	waitpid(child, NULL, 0);
}

static void forks_in_a_task(void)
{
	BEGIN("spawn", NONE, NONE);
	pid_t child = fork();
	END();
	if (!child) {
		LEAF("in_child", NONE, NONE);
		_exit(0);
	}
	waitpid(child, NULL, 0);
}

int main(int argc, char **argv)
{
	static const struct named_case cases[] = {CASE(groups),
						  CASE(relations),
						  CASE(reused_ids),
						  CASE(early_child),
						  CASE(timestamps),
						  CASE(metadata),
						  CASE(ended_elsewhere),
						  CASE(overlapping),
						  CASE(named_by_function),
						  CASE(recursive),
						  CASE(two_domains),
						  CASE(forks),
						  CASE(forks_in_a_task),
						  {0}};
	domain = __itt_domain_create("cases");
	return run_case(cases, argv[1]);
}
