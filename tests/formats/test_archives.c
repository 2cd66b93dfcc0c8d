/* Compressed files and archives, made by the usual tools, read as the plain files do. */
#include "formats/listing.h"

#include "base/storage/temp_folder.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

static const char *const compressors[] = {"gzip", "xz", "zstd -q", "bzip2"};

/* Runs a script in the test's folder. $0 is the program. */
static Outcome shell(const char *script) {
    char *program = realpath(test_program("seecube"), NULL);
    Outcome outcome =
        RUN("bash", "-c", test_format("cd \"$1\" && { %s\n}", script), program, test_path("."));
    free(program);
    return outcome;
}

static const char *must(const char *script) {
    Outcome outcome = shell(script);
    assert_string_equal(outcome.status == 0 ? "" : test_format("failed: %s", outcome.err), "");
    return outcome.out;
}

static const char events[] =
    "1000000000 0 send peer=1 bytes=64\n2000000000 1 recv peer=0 bytes=64\n";

static int write_run(void **state) {
    (void)state;
    test_write("run/node0.csv", "time,event,peer,bytes\n1,send,1,64\n");
    test_write("run/node1.csv", "time,event,peer,bytes\n2,recv,0,64\n");
    must("mkdir work; { echo time,node,event; seq 100000 | sed 's/$/,0,mark/'; } >long.csv");
    return setenv("TMPDIR", test_path("work"), 1);
}

static int working_folder_is_empty(void **state) {
    (void)state;
    return strcmp(must("ls -A work"), "");
}

static void assert_reads_as_run(const char *name) {
    Listing listing = LISTING_OF(test_path(name));
    assert_string_equal(listing.ok ? "" : listing.error, "");
    assert_string_equal(listing.events, events);
    assert_string_equal(listing.findings, "");
    assert_int_equal(listing.rank_count, 2);
}

static void each_compression_reads_as_the_plain_files(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(compressors); i++) {
        must(test_format("cp -r run c%zu && %s c%zu/* && rm -f c%zu/*.csv", i, compressors[i], i,
                         i));
        assert_reads_as_run(test_format("c%zu", i));
        must(test_format("(head -1 run/node0.csv | %s; tail -1 run/node0.csv | %s) >joined0; "
                         "%s </dev/null >nothing",
                         compressors[i], compressors[i], compressors[i]));
        assert_string_equal(LISTING_OF(test_path("joined0"), test_path("run/node1.csv")).events,
                            events);
        assert_contains(LISTING_OF(test_path("nothing")).error, "the file is empty");
    }
}

static void a_cut_file_is_used_and_a_damaged_one_refused(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(compressors); i++) {
        must(test_format("%s -1 <long.csv >whole; head -c -100 whole >cut; head -c 14 whole >stump",
                         compressors[i]));
        const char *info = shell("$0 info cut").err;
        assert_contains(info, "Files cut off (truncated) in their last record: 1, first at cut:");
        assert_contains(must("$0 dump cut | sed -n '/^80000\\./p'"), "80000.000000000,0,mark");
        assert_contains(shell("$0 info stump").err, "stump: the compressed data is cut off");
        must("printf 'XXXX' | dd of=whole bs=1 seek=5000 conv=notrunc status=none");
        assert_contains(shell("$0 info --lenient whole").err, " data is damaged (");
    }
}

static void each_archive_reads_as_its_folder(void **state) {
    (void)state;
    must("mkdir -p home/łódź && cp -r run home/łódź && echo hello >home/job.out");
    static const char *const scripts[] = {
        "tar cf a run",
        "tar czf a run",
        "tar cJf a ./run",
        "tar cjf a -C run .",
        "tar --zstd -cf a run/*",
        "tar --format=pax -cf a run run/node0.csv",
        "zip -qr - run | cat >a",
        "zip -qj a.zip run/* && mv a.zip a",
        "LC_ALL=C.UTF-8 zip -qr a.zip home && mv a.zip a",
        "LC_ALL=C.UTF-8 tar --format=pax -cf a home",
        "cp -r run inner && xz inner/* && tar cf a inner",
    };
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        must(scripts[i]);
        assert_reads_as_run("a");
        assert_string_equal(must("cat a | $0 messages -"), must("$0 messages run"));
    }
}

static void junk_files_are_skipped_and_links_are_reported(void **state) {
    (void)state;
    must("mkdir -p mac/__MACOSX/run && cp -r run mac && cd mac && "
         "for f in __MACOSX/run/node7.csv run/{._node5.csv,.DS_Store,node6.csv~,'#node8.csv#'}; "
         "do cp run/node0.csv $f; done && zip -qr ../mac.zip . && "
         "ln -s ../../run/node0.csv run/node9.csv && zip -qry ../links.zip run && "
         "mkfifo run/pipe && tar --sort=name -cf ../links.tar run");
    assert_reads_as_run("mac.zip");
    Listing zip = LISTING_OF(test_path("links.zip")), tar = LISTING_OF(test_path("links.tar"));
    assert_string_equal(zip.events, events);
    assert_string_equal(tar.events, events);
    assert_contains(zip.findings, "links.zip/run/node9.csv. ");
    assert_contains(tar.findings, "warning: Links and special files in archives, passed over: 2,");
}

static void no_member_is_written_outside_the_working_folder(void **state) {
    (void)state;
    const char *const members[] = {"../../../out0.csv", "run/../../../../out0.csv",
                                   test_path("out0.csv")};
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        must(test_format("tar -P --transform 's,.*,%s,' -cf bad.tar run/node0.csv", members[i]));
        assert_contains(LISTING_OF(test_path("bad.tar")).error, "is absolute or has '..'");
    }
    must("ln -s \"$PWD\" door && tar cf through.tar door && "
         "tar --transform 's,.*,door/out0.csv,' -rf through.tar run/node0.csv");
    assert_true(LISTING_OF(test_path("through.tar")).ok);
    assert_int_equal(access(test_path("out0.csv"), F_OK), -1);
}

static void messages_name_the_archive_and_the_member(void **state) {
    (void)state;
    must("cp -r run faulty && printf 'soon,mark\\n3,mark\\n' >>faulty/node1.csv && tar czf f.tgz "
         "faulty");
    assert_contains(test_format("^%s", shell("$0 info f.tgz").err),
                    "^f.tgz/faulty/node1.csv:3: time 'soon'");
    assert_contains(shell("$0 info --lenient f.tgz").err, "first at f.tgz/faulty/node1.csv:3 (");
    assert_contains(
        shell("tar cf two.tar run faulty; $0 info two.tar").err,
        "two.tar: several folders in it hold traces, such as two.tar/faulty/ and two.tar/run/;");
    assert_contains(shell("echo hello >x.txt; zip -q x.zip x.txt; $0 info x.zip").err,
                    "x.zip: no trace files in this archive");
    assert_contains(shell("$0 merge run -o m.sct; tar cf m.tar m.sct; $0 info m.tar").err,
                    "unpack the archive first");
    assert_contains(shell("mkdir only; tar cf only/r.tar run; $0 info only").err,
                    "such as only/r.tar");
    assert_contains(shell("cp run/* only; $0 info only").err, "passed over: 1, first at r.tar.");
}

static void a_cut_archive_is_used_and_a_damaged_one_refused(void **state) {
    (void)state;
    static const char *const scripts[] = {
        "tar cf - long.csv | head -c 1000000", "tar czf - long.csv | head -c -100",
        "tar cJf - long.csv | head -c -100", "zip -q - long.csv | head -c -1000",
        "tar cf - run/node0.csv run/node1.csv | head -c 1024"};
    for (size_t i = 0; i < COUNT_OF(scripts); i++)
        assert_contains(shell(test_format("%s >cut.a; $0 info --lenient cut.a", scripts[i])).err,
                        "The archive cut.a is cut off");
    assert_contains(shell("zip -q0 d.zip long.csv; printf 7 | dd of=d.zip bs=1 seek=5000 "
                          "conv=notrunc; $0 info d.zip")
                        .err,
                    "d.zip/long.csv: cannot unpack it (");
    assert_contains(shell("tar czf d.tgz run; printf XXXX | dd of=d.tgz bs=1 seek=$(($(wc -c "
                          "<d.tgz) - 8)) conv=notrunc; $0 info d.tgz")
                        .err,
                    "d.tgz: the gzip data is damaged");
}

static void companions_and_descriptions_work_in_both(void **state) {
    (void)state;
    test_write("prv/t.pcf",
               "DEFAULT_OPTIONS\n\nEVENT_TYPE\n0 60000019 User function\nVALUES\n1 solve\n");
    test_write("prv/t.prv", "#Paraver (01/01/2026 at 10:00):100_ns:1(1):1:1(1:1)\n"
                            "2:1:1:1:1:10:60000019:1\n2:1:1:1:1:90:60000019:0\n");
    const char *plain = must("$0 dump prv");
    assert_contains(plain, "solve");
    assert_string_equal(must("xz prv/t.pcf; bzip2 prv/t.prv; $0 dump prv/t.prv.bz2"), plain);
    assert_string_equal(must("zip -qr prv.zip prv; $0 dump prv.zip"), plain);
    test_write("d.desc", "files = *.bin\n[binary]\nrecord = 3\n[fields]\n"
                         "time = u8 at 0\nnode = u8 at 1\nevent = u8 at 2\n[events]\n1 = leave\n");
    test_write("bin/x.bin", "\xff\2\1");
    test_write("bin/other.txt", "not this");
    must("zstd -q --rm bin/x.bin; tar cf bin.tar bin");
    const char *path = test_path("bin.tar");
    assert_string_equal(listing_read(&(ReadRequest){&path, 1, test_path("d.desc")}).events,
                        "255000000000 2 leave\n");
}

static void the_working_folder_goes_even_after_a_kill(void **state) {
    (void)state;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    if (fork() == 0) {
        Error error;
        TempFolder *folder = temp_folder_new(&error);
        if (folder && access(temp_folder_path(folder), W_OK) == 0)
            raise(write(ends[1], "y", 1) == 1 ? SIGKILL : SIGTERM);
        _exit(1);
    }
    close(ends[1]);
    char answer[2];
    assert_int_equal(read(ends[0], answer, 2), 1);
    /* The child that removes the folder has inherited the pipe. */
    assert_int_equal(read(ends[0], answer, 2), 0);
    close(ends[0]);
    assert_string_equal(must("ls -A work"), "");
}

#define TEST(name) cmocka_unit_test_teardown(name, working_folder_is_empty)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(each_compression_reads_as_the_plain_files),
        TEST(a_cut_file_is_used_and_a_damaged_one_refused),
        TEST(each_archive_reads_as_its_folder),
        TEST(junk_files_are_skipped_and_links_are_reported),
        TEST(no_member_is_written_outside_the_working_folder),
        TEST(messages_name_the_archive_and_the_member),
        TEST(a_cut_archive_is_used_and_a_damaged_one_refused),
        TEST(companions_and_descriptions_work_in_both),
        TEST(the_working_folder_goes_even_after_a_kill),
    };
    return cmocka_run_group_tests(tests, write_run, NULL);
}
