/* Figures, as other programs read them: poppler for PDF, librsvg and libxml2 for SVG. */
#include "support/pictures.h"
#include "support/support.h"

#include "views/table.h"

#include <stdio.h>
#include <string.h>

#define CUBE "traces/ring-shuffled-4.csv.gz"
#define FABRIC "traces/fattree-tapered-32.csv.gz"

static const char *succeed(Outcome run) {
    if (run.status != 0)
        fail_msg("%s", run.err);
    return run.out;
}

/* Gives the file's path. */
#define RENDER(name, ...)                                                                          \
    (succeed(SEECUBE("render", __VA_ARGS__, "-o", test_path(name))), test_path(name))

static const char *pdf_text(const char *path) {
    return succeed(RUN("pdftotext", "-raw", path, "-"));
}

static const char *svg_query(const char *path, const char *query) {
    return succeed(RUN("xmllint", "--nonet", "--huge", "--xpath", query, path));
}

static const char *pdf_as_png(const char *path) {
    succeed(RUN("pdftocairo", "-png", "-singlefile", "-r", "96", path, path));
    return test_format("%s.png", path);
}

static const char *svg_as_png(const char *path) {
    succeed(RUN("rsvg-convert", path, "-o", test_format("%s.png", path)));
    return test_format("%s.png", path);
}

static bool pdf_has_image(const char *path) {
    return strstr(strstr(succeed(RUN("pdfimages", "-list", path)), "---"), "image") != NULL;
}

static const char *all_views(void) {
    const char *list = view_kind_at(0)->name;
    for (size_t i = 1; i < view_kind_count(); i++)
        list = test_format("%s,%s", list, view_kind_at(i)->name);
    return list;
}

/* Cells are 16 pixels a side, so that the ways in which glyphs are hinted average out. */
static void assert_alike(const char *one, const char *other, int width) {
    double share = test_share_differing(one, other, width / 16, 14);
    if (share > 0.002)
        fail_msg("%s and %s differ in %.2f%% of their area", one, other, 100 * share);
}

static void check_all_views(const char *trace, const char *selection) {
#define OPTIONS trace, "--view", all_views(), "--select", selection, "--critical-path", "--light"
    const char *png = RENDER("all.png", OPTIONS), *pdf = RENDER("all.pdf", OPTIONS);
    const char *svg = RENDER("all.svg", OPTIONS);
    assert_alike(png, pdf_as_png(pdf), 1600);
    assert_alike(png, svg_as_png(svg), 1600);
    assert_alike(png, RENDER("double.png", OPTIONS, "--size", "3200x1800"), 1600);
#undef OPTIONS
    const char *text = pdf_text(pdf), *source = test_read(svg, NULL);
    for (size_t i = 0; i < view_kind_count(); i++) {
        assert_contains(text, view_kind_at(i)->title);
        assert_contains(source, test_format(">%s</text>", view_kind_at(i)->title));
    }
    assert_false(pdf_has_image(pdf));
    assert_null(strstr(source, "<image"));
}

static void every_view_is_the_same_picture_in_each_format_and_at_twice_the_size(void **state) {
    (void)state;
    check_all_views(CUBE, "pair:0,15");
    check_all_views(FABRIC, "ranks:0,20");
}

static void the_comparison_of_pictures_sees_a_selection(void **state) {
    (void)state;
    const char *plain = RENDER("plain.png", CUBE, "--size", "640x400");
    const char *marked = RENDER("marked.png", CUBE, "--size", "640x400", "--select", "pair:0,15");
    assert_true(test_share_differing(plain, marked, 640 / 16, 14) > 0.01);
    Outcome run = SEECUBE("render", CUBE, "--select", "channel:0,3", "-o", test_path("no.png"));
    assert_int_equal(run.status, 2);
    assert_contains(run.err, "no channel from 0 to 3");
}

static void only_the_cells_of_a_dense_chart_become_an_image(void **state) {
    (void)state;
    const char *trace = test_path("dense.csv");
    FILE *file = fopen(trace, "w");
    assert_non_null(file);
    fputs("time,node,event,peer,bytes\n", file);
    for (int step = 0; step < 2; step++)
        for (int i = 0; i < 128 * 128; i++)
            fprintf(file, "%d,%d,%s,%d,%d\n", step, step ? i % 128 : i / 128,
                    step ? "recv" : "send", step ? i / 128 : i % 128, 1 << i * i / 7 % 12);
    fclose(file);
#define OPTIONS trace, "--view", "matrix", "--at", "end", "--size", "800x640"
    const char *png = RENDER("dense.png", OPTIONS), *pdf = RENDER("dense.pdf", OPTIONS);
    const char *svg = RENDER("dense.svg", OPTIONS);
#undef OPTIONS
    assert_true(pdf_has_image(pdf));
    assert_contains(pdf_text(pdf), "receiver");
    assert_string_equal(svg_query(svg, "count(//*[local-name()='image'])"), "1\n");
    assert_alike(png, pdf_as_png(pdf), 800);
    assert_alike(png, svg_as_png(svg), 800);
}

static void a_title_stays_text(void **state) {
    (void)state;
    const char *title = "</text><script>alert(\"x\")</script> &amp; ]]> (a\\) 3x4 a->b Größe Ω";
    const char *given = test_format("%s\x01\xef\xbf\xbf\xff", title);
    const char *svg = RENDER("title.svg", CUBE, "--title", given);
    assert_string_equal(svg_query(svg, "count(//*[local-name()='script'])"), "0\n");
    assert_contains(svg_query(svg, "string(//*[local-name()='text'][contains(.,'alert')])"), title);
    const char *pdf = RENDER("title.pdf", CUBE, "--title", title);
    assert_contains(pdf_text(pdf), title);
    assert_contains(succeed(RUN("pdfinfo", pdf)), title);
    assert_contains(succeed(RUN("pdffonts", pdf)), " yes yes yes ");
    succeed(RUN("cmp", pdf, RENDER("again.pdf", CUBE, "--title", title)));
    assert_null(strstr(succeed(RUN("pdfinfo", pdf)), "Date"));
}

static double number_after(const char *text, const char *mark) {
    assert_contains(text, mark);
    return strtod(strstr(text, mark) + strlen(mark), NULL);
}

static void a_figure_has_its_size_on_paper(void **state) {
    (void)state;
#define OPTIONS CUBE, "--width", "85mm", "--height", "3in", "--text-size", "9pt"
    const char *pdf = RENDER("column.pdf", OPTIONS), *svg = RENDER("column.svg", OPTIONS);
    const char *png = test_read(RENDER("column.png", OPTIONS), NULL);
#undef OPTIONS
    const char *page = strstr(succeed(RUN("pdfinfo", pdf)), "Page size:");
    assert_true(fabs(number_after(page, ":") - 85 / 25.4 * 72) < 0.01);
    assert_true(fabs(number_after(page, " x ") - 3 * 72) < 0.2);
    assert_string_equal(svg_query(svg, "string(/*/@width)"), "85mm\n");
    const char *size = "string(//*[starts-with(.,'hottest') and @font-size]/@font-size)";
    double units = number_after(svg_query(svg, "string(/*/@viewBox)"), "0 0 ");
    assert_true(fabs(strtod(svg_query(svg, size), NULL) / units * 85 / 25.4 * 72 - 9) < 0.1);

    /* After the header: 1600 pixels in 85 mm are 18,824 a metre. */
    assert_memory_equal(png + 37, "pHYs\0\0\x49\x88\0\0\x49\x88\1", 13);

    Outcome run = SEECUBE("render", CUBE, "--width", "30mm", "--text-size", "20", "-o", pdf);
    assert_int_equal(run.status, 2);
    assert_contains(run.err, "at least 95mm wide");
}

static void names_have_no_endings_and_the_header_can_be_left_out(void **state) {
    (void)state;
#define OPTIONS "traces/alltoall-naive-6.csv.gz", "--versus", "traces/alltoall-xor-6.csv.gz"
    const char *text = test_read(RENDER("a.svg", OPTIONS), NULL);
    assert_contains(text, ">alltoall-naive-6 takes ");
    assert_contains(text, ">  of ");
    assert_null(strstr(text, ".csv"));

    text = test_read(
        RENDER("a.svg", OPTIONS, "--name", "Naive", "--versus-name", "XOR", "--no-clock"), NULL);
    assert_contains(text, "longer than XOR</text>");
    assert_contains(text, ">Naive</text>");
    assert_null(strstr(text, ">  of "));

    text = test_read(RENDER("a.svg", OPTIONS, "--no-header"), NULL);
    assert_contains(text, ">alltoall-xor-6</text>");
    assert_null(strstr(text, "longer than"));
    assert_null(strstr(text, ">  of "));
#undef OPTIONS
}

static void a_name_does_not_hide_a_prediction(void **state) {
    (void)state;
    const char *svg = RENDER("predicted.svg", CUBE, "--predict", "--versus-topology", "torus:4x4",
                             "--versus-name", "Torus", "--no-header");
    assert_contains(svg_query(svg, "string(//*[local-name()='text'][contains(.,': Torus')])"),
                    "predicted (");
}

static void a_sequence_of_figures_replaces_a_longer_one(void **state) {
    (void)state;
    RENDER("steps/f%d.pdf", CUBE, "--frames", "3");
    RENDER("steps/f%d.pdf", CUBE, "--frames", "2");
    assert_string_equal(RUN("ls", "-A", test_path("steps")).out, "f0.pdf\nf1.pdf\n");
    assert_string_not_equal(pdf_text(test_path("steps/f0.pdf")),
                            pdf_text(test_path("steps/f1.pdf")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_view_is_the_same_picture_in_each_format_and_at_twice_the_size),
        cmocka_unit_test(the_comparison_of_pictures_sees_a_selection),
        cmocka_unit_test(only_the_cells_of_a_dense_chart_become_an_image),
        cmocka_unit_test(a_title_stays_text),
        cmocka_unit_test(a_figure_has_its_size_on_paper),
        cmocka_unit_test(names_have_no_endings_and_the_header_can_be_left_out),
        cmocka_unit_test(a_name_does_not_hide_a_prediction),
        cmocka_unit_test(a_sequence_of_figures_replaces_a_longer_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
