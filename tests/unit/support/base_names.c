/** @file Names are shortened so that the function's own stays whole, and can be typed back. */
#include "base/os/path.h"
#include "base/text/names.h"
#include "base/text/utf8.h"
#include "unit.h"

static const struct {
	const char *whole;
	size_t width;
	const char *shown;
} cases[] = {
	{"ns::f<int>", 10, "ns::f<int>"},
	{"rocksdb::InlineSkipList<rocksdb::KeyComparator const&>::FindSpliceForLevel", 50,
	 "rocksdb::InlineSkipList<...>::FindSpliceForLevel"},
	{"rocksdb::InlineSkipList<rocksdb::KeyComparator const&>::FindSpliceForLevel", 45,
	 "...::InlineSkipList<...>::FindSpliceForLevel"},
	{"rocksdb::InlineSkipList<rocksdb::KeyComparator const&>::FindSpliceForLevel", 10,
	 "...::FindSpliceForLevel"},
	{"Grid<float>::smooth(char const*, double)", 30, "Grid<float>::smooth(...)"},
	{"geometry::Point::operator<", 0, "...::operator<"},
	{"geometry::Handle<Shape>::operator->", 0, "...::operator->"},
	{"engine::run::{lambda(int)#1}::operator()", 0, "...::run::{lambda(int)#1}::operator()"},
	{"<alloc::vec::Vec<Token> as Drop>::drop", 36, "<alloc::vec::Vec<...> as Drop>::drop"},
	{"<alloc::vec::Vec<Token> as Drop>::drop", 20, "...::drop"},
	{"github.com/someone/store.(*Table).Insert", 12, "...Insert"},
	{"java.util.HashMap.putVal", 20, "...HashMap.putVal"},
	{"librocksdb.so.7.8.3+0x575ec4", 10, "librocksdb.so.7.8.3+0x575ec4"},
	{"redis-server:events::loop::poll", 24, "redis-server:...::poll"},
	{"mutex in rocksdb::DBImpl::Write (librocksdb.so.7.8.3+0x575ec4)", 36,
	 "mutex in ...::DBImpl::Write (...)"},
};

static void arguments_go_first_and_then_scopes(void **state)
{
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		HW_AUTO_FREE hw_buffer text = {0};
		hw_add_brief_name(&text, cases[i].whole, cases[i].width);
		assert_string_equal(hw_buffer_text(&text), cases[i].shown);
	}
}

static void check_every_width(const char *printable, const char *name)
{
	for (size_t width = 8; width < hw_text_width(printable); width++) {
		HW_AUTO_FREE hw_buffer text = {0};
		hw_add_fitted_name(&text, printable, width);
		HW_AUTO_FREE char *glob = hw_glob_for_shown(hw_buffer_text(&text));
		if (hw_text_width(text.at) > width || !glob || !hw_path_matches(glob, name))
			fail_msg("%s in %zu columns is %s", name, width, text.at);
	}
}

static void what_is_shown_fits_and_matches_the_whole(void **state)
{
	for (size_t i = 0; i < HW_COUNT(cases); i++)
		check_every_width(cases[i].whole, cases[i].whole);
	check_every_width("matrix::Row<double>::operator[]", "matrix::Row<double>::operator[]");
	check_every_width("caf\\u00e9::cr\\u00e8me_br\\u00fbl\\u00e9e", "café::crème_brûlée");
	assert_null(hw_glob_for_shown("a.b::operator*"));
}

static void a_lock_keeps_its_expression(void **state)
{
	HW_AUTO_FREE hw_buffer text = {0};
	hw_add_fitted_name(&text, "ctx->queuePopCond in POOL_create", 24);
	assert_string_equal(hw_buffer_text(&text), "ctx->queuePopCond in ...");
}

static void names_that_would_look_alike_keep_what_differs(void **state)
{
	static const char *const listed[][2] = {
		{"storage::Reader::next", "...Reader::next"},
		{"storage::Writer::next", "...Writer::next"},
		{"storage::Writer::next", "...Writer::next"},
		{"storage::Writer::seek", "...::seek"},
		{"geometry::Grid<std::vector<float>>::step", "...float>>::step"},
		{"geometry::Grid<std::vector<double>>::step", "...double>>::step"},
	};
	hw_cleanup(hw_arena_deinit) struct hw_arena arena = {0};
	HW_AUTO_FREE hw_listed_names names = {0};
	for (size_t i = 0; i < HW_COUNT(listed); i++)
		hw_vec_push(&names, (struct hw_listed_name){listed[i][0], .width = 10});
	hw_shorten_names(&names, false, &arena);
	hw_vec_each(name, &names)
		assert_string_equal(name->shown, listed[name - names.at][1]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(arguments_go_first_and_then_scopes),
		cmocka_unit_test(what_is_shown_fits_and_matches_the_whole),
		cmocka_unit_test(a_lock_keeps_its_expression),
		cmocka_unit_test(names_that_would_look_alike_keep_what_differs),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
