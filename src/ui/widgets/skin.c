#include "ui/widgets/skin.h"

#include "base/memory.h"
#include "base/minmax.h"

#include <X11/Xresource.h>
#include <X11/Xutil.h>
#include <fontconfig/fontconfig.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TEXT_UNITS = 13, PLAIN_DPI = 96, LEAST_SCREEN_UNITS = 540 };

/* Each is prefixed with the class. In a value, @N is N units, and $name is one of the colours or
 * fonts that `expand` knows. */
static const char *const resources[][2] = {
    {"*enableThinThickness", "True"},
    {"*enableEtchedInMenu", "True"},
    {"*enableToggleVisual", "True"},
    {"*enableButtonTab", "True"},
    {"*defaultButtonEmphasis", "XmINTERNAL_HIGHLIGHT"},
    {"*dragInitiatorProtocolStyle", "XmDRAG_NONE"},
    {"*dragReceiverProtocolStyle", "XmDRAG_NONE"},
    {"*renderTable", "$plain"},
    {"*heading.renderTable", "$bold"},
    {"*background", "$panel"},
    {"*foreground", "$text"},
    {"*topShadowColor", "$rule"},
    {"*bottomShadowColor", "$rule"},
    {"*borderColor", "$rule"},
    {"*highlightColor", "$accent"},
    {"*highlightThickness", "@1"},
    {"*shadowThickness", "0"},
    {"*XmLabel.highlightThickness", "0"},
    {"*XmLabel.alignment", "XmALIGNMENT_BEGINNING"},
    {"*XmLabel.marginWidth", "0"},
    {"*caption.foreground", "$faint"},
    {"*rule.background", "$rule"},
    {"*XmPushButton.background", "$control"},
    {"*XmPushButton.armColor", "$lit"},
    {"*XmPushButton.marginWidth", "@12"},
    {"*XmPushButton.marginHeight", "@6"},
    {"*XmToggleButton.indicatorOn", "XmINDICATOR_CHECK_BOX"},
    {"*XmToggleButton.indicatorSize", "@15"},
    {"*XmToggleButton.detailShadowThickness", "1"},
    {"*XmToggleButton.selectColor", "$lit"},
    {"*XmToggleButton.unselectColor", "$back"},
    {"*XmToggleButton.spacing", "@8"},
    {"*XmToggleButton.marginWidth", "0"},
    {"*XmToggleButton.alignment", "XmALIGNMENT_BEGINNING"},
    {"*XmTextField.background", "$back"},
    {"*XmTextField.shadowThickness", "1"},
    {"*XmTextField.marginWidth", "@7"},
    {"*XmTextField.marginHeight", "@5"},
    {"*XmTextField.blinkRate", "0"}, /* a blinking cursor would cost time while paused */
    {"*XmTextField.cursorPositionVisible", "False"}, /* until it has the keyboard */
    {"*colorEditor*XmTextField.marginHeight", "@3"},
    {"*colorEditor*XmPushButton.marginHeight", "@4"},
    {"*dialog.form.shadowThickness", "1"},
    {"*dialog.form.topShadowColor", "$lit"},
    {"*dialog.form.bottomShadowColor", "$lit"},
    {"*tip.borderColor", "$lit"},
    {"*XmList.background", "$back"},
    {"*XmList.selectColor", "$lit"},
    {"*XmList.listSpacing", "@5"},
    {"*XmList.listMarginWidth", "@8"},
    {"*XmList.listMarginHeight", "@6"},
    {"*XmScrolledWindow.spacing", "0"},
    {"*XmScrollBar.showArrows", "XmNONE"},
    {"*XmScrollBar.sliderVisual", "foreground"},
    {"*XmScrollBar.sliderMark", "XmNONE"},
    {"*XmScrollBar.foreground", "$lit"},
    {"*XmScrollBar.troughColor", "$back"},
    {"*XmScrollBar.highlightThickness", "0"},
    {"*VertScrollBar.width", "@9"},
    {"*menuBar.marginWidth", "@4"},
    {"*menuBar.marginHeight", "@2"},
    {"*menuBar.XmCascadeButton.marginWidth", "@10"},
    {"*menuBar.XmCascadeButton.marginHeight", "@5"},
    {"*XmMenuShell*background", "$control"},
    {"*XmMenuShell*armColor", "$lit"},
    {"*XmMenuShell*highlightThickness", "0"},
    {"*XmMenuShell.XmRowColumn.shadowThickness", "1"},
    {"*XmMenuShell.XmRowColumn.topShadowColor", "$lit"},
    {"*XmMenuShell.XmRowColumn.bottomShadowColor", "$lit"},
    {"*XmMenuShell.XmRowColumn.marginHeight", "@4"},
    {"*XmMenuShell*heading.marginWidth", "@12"},
    {"*XmMenuShell*heading.marginHeight", "@4"},
    {"*XmMenuShell*item.marginWidth", "@12"},
    {"*XmMenuShell*item.marginHeight", "@4"},
    {"*XmMenuShell*item.indicatorOn", "XmINDICATOR_CHECK"},
    {"*XmMenuShell*item.indicatorSize", "@12"},
    {"*XmMenuShell*item.fillOnSelect", "False"},
    {"*XmMenuShell*XmSeparator.separatorType", "XmSINGLE_LINE"},
    {"*XmMenuShell*XmSeparator.foreground", "$lit"},
    {"*XmMenuShell*XmSeparator.height", "@9"},
    {"*choice.background", "$control"},
    {"*choice.OptionButton.background", "$control"},
};

static XContext skin_context(void) {
    return (XContext)XrmPermStringToQuark("Seecube.look");
}

const Skin *skin_of(Widget widget) {
    XPointer found = NULL;
    XFindContext(XtDisplayOfObject(widget), None, skin_context(), &found);
    return (const Skin *)(void *)found;
}

int skin_pixels(const Skin *skin, double units) {
    return (int)lround(units * skin->scale);
}

TextStyle skin_text(const Skin *skin, Rgb color) {
    return (TextStyle){.size = TEXT_UNITS * skin->scale, .color = color};
}

static unsigned long pixel_part(unsigned long mask, Rgb byte) {
    int shift = __builtin_ctzl(mask);
    return ((byte & 0xff) * (mask >> shift) + 127) / 255 << shift;
}

unsigned long skin_pixel(const Skin *skin, Rgb color) {
    const Visual *visual = DefaultVisual(skin->display, DefaultScreen(skin->display));
    return pixel_part(visual->red_mask, color >> 16) | pixel_part(visual->green_mask, color >> 8) |
           pixel_part(visual->blue_mask, color);
}

static double screen_dpi(Display *display) {
    const char *text = XGetDefault(display, "Xft", "dpi");
    double dpi;
    return text && number_parse_real(span_of(text), &dpi) ? CLAMPED(dpi, 48, 480) : PLAIN_DPI;
}

static long font_points(const Skin *skin) {
    return lround(TEXT_UNITS * skin->scale * 72 / (skin->density * PLAIN_DPI));
}

static ShortText expand(const Skin *skin, const char *value) {
    const Theme *theme = &skin->theme;
    const struct {
        const char *name;
        Rgb color;
    } colors[] = {
        {"$back", theme->background}, {"$panel", theme->panel},      {"$rule", theme->rule},
        {"$text", theme->text},       {"$faint", theme->faint_text}, {"$accent", theme->accent},
        {"$control", skin->control},  {"$lit", skin->control_hot},
    };
    for (size_t i = 0; i < COUNT_OF(colors); i++)
        if (strcmp(value, colors[i].name) == 0)
            return rgb_text(colors[i].color);
    ShortText text = {""};
    if (value[0] == '$') /* a font: each size has a name of its own, as Motif caches by name */
        text_append(text.text, sizeof text.text, "%s%ld", value + 1, font_points(skin));
    else if (value[0] == '@')
        text_append(text.text, sizeof text.text, "%d", skin_pixels(skin, strtod(value + 1, NULL)));
    else
        text_append(text.text, sizeof text.text, "%s", value);
    return text;
}

static bool font_is_installed(const char *family) {
    FcPattern *pattern = FcPatternBuild(NULL, FC_FAMILY, FcTypeString, family, NULL);
    FcObjectSet *wanted = FcObjectSetBuild(FC_FAMILY, NULL);
    FcFontSet *found = pattern && wanted ? FcFontList(NULL, pattern, wanted) : NULL;
    bool installed = found && found->nfont > 0;
    if (found)
        FcFontSetDestroy(found);
    if (wanted)
        FcObjectSetDestroy(wanted);
    if (pattern)
        FcPatternDestroy(pattern);
    return installed;
}

static void put(XrmDatabase *database, const char *head, const char *tail, const char *value) {
    char name[128] = "";
    text_append(name, sizeof name, "Seecube%s%s", head, tail);
    XrmPutStringResource(database, name, value);
}

static void put_font(const Skin *skin, XrmDatabase *database, const char *font, const char *style) {
    char name[64] = "";
    text_append(name, sizeof name, "*%s", expand(skin, font).text);
    put(database, name, ".fontType", "FONT_IS_XFT");
    put(database, name, ".fontName", font_is_installed("Inter") ? "Inter" : "sans-serif");
    put(database, name, ".fontStyle", style);
    put(database, name, ".fontSize", number_grouped((uint64_t)font_points(skin)).text);
}

static Bool copy_resource(XrmDatabase *source, XrmBindingList bindings, XrmQuarkList quarks,
                          XrmRepresentation *type, XrmValue *value, XPointer destination) {
    (void)source;
    XrmQPutResource((XrmDatabase *)(void *)destination, bindings, quarks, *type, value);
    return False;
}

static void copy_resources(XrmDatabase source, XrmDatabase *destination) {
    XrmQuark everything = NULLQUARK;
    XrmEnumerateDatabase(source, &everything, &everything, XrmEnumAllLevels, copy_resource,
                         (XPointer)destination);
}

bool skin_set_text_scale(Skin *skin, double text_scale) {
    /* The controls grow less than the picture's text, or they would leave it no room. */
    double scale = skin->density * sqrt(CLAMPED(text_scale, 1, 2.25));
    /* The tallest dialog must still fit on the screen. */
    double most =
        (double)DisplayHeight(skin->display, DefaultScreen(skin->display)) / LEAST_SCREEN_UNITS;
    scale = LESSER(scale, GREATER(most, 1));
    if (scale == skin->scale)
        return false;
    skin->scale = scale;
    XrmDatabase database = XtDatabase(skin->display);
    for (size_t i = 0; i < COUNT_OF(resources); i++)
        put(&database, resources[i][0], "", expand(skin, resources[i][1]).text);
    put_font(skin, &database, "$plain", "Regular");
    put_font(skin, &database, "$bold", "Bold");
    /* Otherwise Xft would use the physical size that the monitor reports. */
    XrmPutStringResource(&database, "Xft.dpi", "96");
    copy_resources(skin->user_resources, &database);
    return true;
}

bool skin_open(Skin *skin, Display *display, Error *error) {
    *skin =
        (Skin){.display = display, .density = screen_dpi(display) / PLAIN_DPI, .warning = 0xf0b95a};
    if (DefaultVisual(display, DefaultScreen(display))->class != TrueColor)
        return FAIL(error, "the window needs a TrueColor display");
    Scheme *scheme = scheme_load(NULL, error);
    if (!scheme)
        return false;
    skin->theme = *scheme_theme(scheme);
    scheme_free(scheme);
    skin->control = rgb_blend(skin->theme.panel, skin->theme.faint_text, 40);
    skin->control_hot = rgb_blend(skin->theme.panel, skin->theme.faint_text, 90);
    skin->typeface = typeface_new(error);
    if (!skin->typeface)
        return false;
    copy_resources(XtDatabase(display), &skin->user_resources);
    XSaveContext(display, None, skin_context(), (XPointer)skin);
    return true;
}

void skin_close(Skin *skin) {
    if (skin->typeface)
        typeface_free(skin->typeface);
    XrmDestroyDatabase(skin->user_resources);
}
