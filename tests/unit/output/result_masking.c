#include "base/buffer.h"
#include "base/text/strings.h"
#include "result/masking.h"
#include "unit.h"

static void secrets_are_masked(void **state)
{
	static const struct {
		const char *line, *masked;
	} cases[] = {
		{"a --password=x b", "a --password=*** b"},
		{"a --password x b", "a --password *** b"},
		{"a -password -x b", "a -password *** b"},
		{"a --password 'x y' b", "a --password *** b"},
		{"a '--password=x y;z=1 '\\''w' b", "a --password=*** b"},
		{"env DB_PASSWORD=x PGPASSWORD=x a", "env DB_PASSWORD=*** PGPASSWORD=*** a"},
		{"env 'DB_PASS=x y=z' MYSQL_PWD=x a", "env DB_PASS=*** MYSQL_PWD=*** a"},
		{"a -Dapi.key=x -Dtoken=x -DAPI_KEY=x",
		 "a -Dapi.key=*** -Dtoken=*** -DAPI_KEY=***"},
		{"a --apiKey=x --APIKey x --apikey=x", "a --apiKey=*** --APIKey *** --apikey=***"},
		{"a --clientSecret x --token2=x", "a --clientSecret *** --token2=***"},
		{"a --secret-access-key x --authtoken x",
		 "a --secret-access-key *** --authtoken ***"},
		{"a --env=GH_TOKEN=x -e GH_TOKEN=x", "a --env=GH_TOKEN=*** -e GH_TOKEN=***"},
		{"a -o user=u,password=x,ro=1", "a -o user=u,password=***,ro=1"},
		{"sh -c 'TOKEN=x a --secret x; b'", "sh -c 'TOKEN=*** a --secret ***; b'"},
		{"sh -ec 'a;TOKEN=x b|c --token=\"x y\" d'",
		 "sh -ec 'a;TOKEN=*** b|c --token=*** d'"},
		{"sh -c 'a --token '\\''x y'\\'' b'", "sh -c 'a --token *** b'"},
		{"sh -c 'a --token \\\n x b'", "sh -c 'a --token \\\n *** b'"},
		{"sh -c 'ssh h \"a --token x\"'", "sh -c 'ssh h '\\''a --token ***'\\'''"},
		{"a --requirepass x -storepass x", "a --requirepass *** -storepass ***"},
		{"a 'host=h password=x&y user=u'", "a 'host=h password=*** user=u'"},
		{"a 'host=h password=(x user=u'", "a 'host=h password=*** user=u'"},
		{"a 'Server=s; Password=x y; Uid=u'", "a 'Server=s; Password=***; Uid=u'"},
		{"a -H 'Authorization:Bearer x' -H X-Api-Key:x",
		 "a -H Authorization:*** -H X-Api-Key:***"},
		{"a '{\"secrets\":[\"x\"]}'", "a '{\"secrets\":[***]}'"},
		{"sh -c 'echo token: x; b'", "sh -c 'echo token: ***; b'"},
		{"a -e 'for (token = 0; b;) c()'", "a -e 'for (token = ***; b;) c()'"},
		{"'title --password x'", "'title --password ***'"},
		{"python -c 'token = \"x y\"; f()'", "python -c 'token = \"***\"; f()'"},
		{"a 'host=h password=x user=u'", "a 'host=h password=*** user=u'"},
		{"a 'password=x user=u'", "a 'password=*** user=u'"},
		{"a 'host=h password = '\\''x y'\\'' b=1'",
		 "a 'host=h password = '\\''***'\\'' b=1'"},
		{"a 'Server=s;Password=x y;User Id=u'", "a 'Server=s;Password=***;User Id=u'"},
		{"a 'Dsn=s;Pwd={x;y=z};Uid=u'", "a 'Dsn=s;Pwd={***};Uid=u'"},
		{"a postgres://u:x@h:5432/d", "a postgres://u:***@h:5432/d"},
		{"a --url=redis://:x@y@h/0", "a --url=redis://:***@h/0"},
		{"a amqp://u@v:x/y@h,amqp://u:x@i", "a amqp://u@v:***@h,amqp://u:***@i"},
		{"a 'http://h/?q=1&access_token=x&r=2'", "a 'http://h/?q=1&access_token=***&r=2'"},
		{"a 'http://h/?key=x&sig=x'", "a 'http://h/?key=***&sig=***'"},
		{"a -H 'Authorization: Bearer x' b", "a -H 'Authorization: ***' b"},
		{"a '{\"token\":\"x\",\"n\":1}'", "a '{\"token\":\"***\",\"n\":1}'"},
	};
	bool all_pass = true;
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		HW_AUTO_FREE char *masked = hw_mask_command(cases[i].line);
		HW_AUTO_FREE char *again = hw_mask_command(masked); // As a reader does.
		if (hw_equal(masked, cases[i].masked) && hw_equal(again, masked))
			continue;
		print_error("%s: %s, then %s\n", cases[i].line, masked, again);
		all_pass = false;
	}
	assert_true(all_pass);
}

static void other_arguments_are_left_alone(void **state)
{
	static const char *const lines[] = {
		"sort --key=2 --key 3 -k 4 --sort-key=5 key=6",
		"a --max-tokens=5 --tokenizer x --maxTokens 5 --keyboard=x --monkey x",
		"a --secretary x --passes=3 --bypass x --pass-through x -pass 2 --author x",
		"grep password secret.txt token",
		"a --password --verbose --no-password b --token= --token",
		"env PWD=/home a",
		"a http://h:80/x@y ssh://git@h:22/r 'http://[::1]:80/@' u@h:path",
		"sh -c 'a http://h:80 u@h; b --token; TOKEN= c \"it'\\''s\"'",
	};
	for (size_t i = 0; i < HW_COUNT(lines); i++) {
		HW_AUTO_FREE char *masked = hw_mask_command(lines[i]);
		assert_string_equal(masked, lines[i]);
	}
}

static void no_argument_hides_a_later_secret(void **state)
{
	static const char *const parts[] = {"\"", "\\",	     " ",  "=", ":",   ";", "&",  "{",
					    "@",  "--token", "-c", "a", "://", "?", "\n", "'\\''"};
	for (uint64_t round = 0, seed = 1; round < 3000; round++) {
		HW_AUTO_FREE hw_buffer line = {0};
		hw_buffer_add_text(&line, "'");
		for (uint64_t left = random_below(&seed, 16); left; left--)
			hw_buffer_add_text(&line, parts[random_below(&seed, HW_COUNT(parts))]);
		hw_buffer_add_text(&line, "' --password hunter2");
		HW_AUTO_FREE char *masked = hw_mask_command(hw_buffer_text(&line));
		if (!hw_ends_with(masked, " --password ***"))
			fail_msg("%s: %s", line.at, masked);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(secrets_are_masked),
		cmocka_unit_test(other_arguments_are_left_alone),
		cmocka_unit_test(no_argument_hides_a_later_secret),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
