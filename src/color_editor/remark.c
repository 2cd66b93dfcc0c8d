/* The colour editor's line that says what the edited map applies to. */
#include "base/memory.h"
#include "color/fields.h"
#include "color_editor/edit.h"
#include "state/parameter_words.h"

/* Appends what an override has of its own, after `opening`. Returns whether there is anything. */
static bool append_differences(ColorRemark *remark, const char *opening, const ColorMap *own,
                               const ColorMap *common, ValueType type) {
    const struct {
        const char *name;
        FieldSet fields;
    } parts[] = {
        {"stops", 1 << MAP_STOP},
        {"blend", 1 << MAP_BLEND},
        {"scale", 1 << MAP_SCALE},
        {"range", 1 << MAP_RANGE | 1 << MAP_MAX_RATIO | 1 << MAP_HOT_FROM | 1 << MAP_CALM_IF_EVEN},
        {"categories", 1 << MAP_CATEGORY},
        {"cycle", 1 << MAP_CYCLE},
        {type == TYPE_CATEGORY ? "colour of “none”" : "colour of zero", 1 << MAP_ZERO},
        {"colour below", 1 << MAP_BELOW},
        {"colour above", 1 << MAP_ABOVE},
    };
    FieldSet differing = fields_differing(own, common);
    bool any = false;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (!(parts[i].fields & differing))
            continue;
        text_append(remark->text, sizeof remark->text, "%s%s", any ? ", " : opening, parts[i].name);
        any = true;
    }
    return any;
}

ColorRemark color_edit_remark(const ColorEdit *edit) {
    if (edit->place.scope == SCOPE_THEME)
        return (ColorRemark){"The colours of everything in a picture that is not data."};
    const Scheme *scheme = color_edit_scheme(edit);
    const Parameter *parameter = parameter_get(edit->place.parameter);
    const ColorMap *own = scheme_map(scheme, parameter->id);
    const ColorMap *common = scheme_type_map(scheme, parameter->type);
    const char *type = value_type_names[parameter->type];
    ColorRemark remark = {""};
    if (edit->place.scope == SCOPE_OVERRIDE) {
        bool any = append_differences(&remark, "It has its own ", own, common, parameter->type);
        text_append(remark.text, sizeof remark.text,
                    any ? ". The rest follows the %s map."
                        : "The override follows the %s map until you change it.",
                    type);
    } else if (scheme_has_override(scheme, parameter->id)) {
        remark.warning = true;
        text_append(remark.text, sizeof remark.text, "%s has an override",
                    parameter_words(parameter->id)->title);
        append_differences(&remark, ", which hides this map’s ", own, common, parameter->type);
        text_append(remark.text, sizeof remark.text, ".");
    } else {
        size_t overridden = 0;
        for (ParameterId id = 0; id < PARAMETER_COUNT; id++)
            overridden +=
                parameter_get(id)->type == parameter->type && scheme_has_override(scheme, id);
        text_append(remark.text, sizeof remark.text, "This map colours every %s parameter", type);
        if (overridden > 0)
            text_append(remark.text, sizeof remark.text, "; %zu ha%s an override", overridden,
                        overridden == 1 ? "s" : "ve");
        text_append(remark.text, sizeof remark.text, ".");
    }
    return remark;
}
