#include "inspect/explain.h"

#include "state/parameter_words.h"

static void add_meaning(ParameterId id, Sheet *sheet) {
    const ParameterWords *words = parameter_words(id);
    sheet_add(sheet, ROW_STRONG, NULL, "%s", words->title);
    sheet_add(sheet, ROW_PLAIN, NULL, "%s%s", words->help,
              parameter_get(id)->windowed ? " It is taken over the averaging window." : "");
}

static void add_name(ParameterId id, Sheet *sheet) {
    sheet_add(sheet, ROW_FAINT, NULL, "In options and breakpoints: %s", parameter_get(id)->name);
}

void explain_parameter(ParameterId id, Sheet *sheet) {
    add_meaning(id, sheet);
    add_name(id, sheet);
}

static void add_activities(const Palette *palette, Sheet *sheet) {
    static const SheetColumns columns = {{0.3, 0.7}};
    size_t count = palette_category_count(palette);
    for (size_t i = 0; i <= count; i++) {
        unsigned activity =
            i < count ? (unsigned)palette_category(palette, i).value : ACTIVITY_NONE;
        sheet_add(sheet, ROW_VALUE, &columns, "%s\t%s", activity_label(activity),
                  activity_help(activity));
    }
}

static void add_range(const Palette *palette, Sheet *sheet) {
    ValueType type = palette_parameter(palette)->type;
    Scale scale = palette_scale(palette);
    double peak = palette_peak(palette), end = palette_ceiling(palette);
    sheet_add(sheet, ROW_PLAIN, NULL, "The colours run from %s to %s, on a %s scale.",
              value_brief(type, scale.low).text, value_brief(type, end).text,
              scale.logarithmic ? "logarithmic" : "linear");
    if (palette_is_passed(palette, peak))
        sheet_add(sheet, ROW_WARNING, NULL,
                  "Values reach %s. All those past the end have the same colour.",
                  value_brief(type, peak).text);
    else if (peak > 0 && peak < end && !palette_map(palette)->range.fixed_high)
        sheet_add(
            sheet, ROW_PLAIN, NULL,
            "Values reach about %s. The hottest colours are kept for worse or less even runs.",
            value_brief(type, peak).text);
}

void explain_legend(const Palette *palette, Sheet *sheet) {
    if (!palette) {
        sheet_add(sheet, ROW_STRONG, NULL, "Critical path");
        sheet_add(sheet, ROW_PLAIN, NULL,
                  "The chain of computing and messages that sets the length of the run. Only a "
                  "change on this path can make the run shorter.");
        return;
    }
    const Parameter *parameter = palette_parameter(palette);
    add_meaning(parameter->id, sheet);
    if (parameter->id == PARAM_NODE_ACTIVITY)
        add_activities(palette, sheet);
    else if (parameter->type != TYPE_CATEGORY)
        add_range(palette, sheet);
    add_name(parameter->id, sheet);
}
