/* The calls of cairo and Pango that pdf.c makes. The libraries are loaded when the first PDF is
 * written. Linking them would add GLib, HarfBuzz and Xlib to the start of every command, and a
 * build with no window must run where there is no X. */
#ifndef SEECUBE_DRAW_VECTOR_PANGOCAIRO_H
#define SEECUBE_DRAW_VECTOR_PANGOCAIRO_H

#include "base/error.h"

#include <cairo-pdf.h>
#include <pango/pangocairo.h>

#define PANGOCAIRO_CALLS(CALL)                                                                     \
    CALL(cairo_arc)                                                                                \
    CALL(cairo_clip)                                                                               \
    CALL(cairo_create)                                                                             \
    CALL(cairo_destroy)                                                                            \
    CALL(cairo_fill)                                                                               \
    CALL(cairo_font_options_create)                                                                \
    CALL(cairo_font_options_destroy)                                                               \
    CALL(cairo_font_options_set_hint_metrics)                                                      \
    CALL(cairo_font_options_set_hint_style)                                                        \
    CALL(cairo_get_source)                                                                         \
    CALL(cairo_image_surface_create_for_data)                                                      \
    CALL(cairo_line_to)                                                                            \
    CALL(cairo_new_path)                                                                           \
    CALL(cairo_pattern_add_color_stop_rgba)                                                        \
    CALL(cairo_pattern_create_radial)                                                              \
    CALL(cairo_pattern_destroy)                                                                    \
    CALL(cairo_pattern_set_filter)                                                                 \
    CALL(cairo_pdf_surface_create_for_stream)                                                      \
    CALL(cairo_pdf_surface_set_metadata)                                                           \
    CALL(cairo_rectangle)                                                                          \
    CALL(cairo_reset_clip)                                                                         \
    CALL(cairo_restore)                                                                            \
    CALL(cairo_save)                                                                               \
    CALL(cairo_scale)                                                                              \
    CALL(cairo_set_line_width)                                                                     \
    CALL(cairo_set_source)                                                                         \
    CALL(cairo_set_source_rgba)                                                                    \
    CALL(cairo_set_source_surface)                                                                 \
    CALL(cairo_status)                                                                             \
    CALL(cairo_status_to_string)                                                                   \
    CALL(cairo_stroke)                                                                             \
    CALL(cairo_surface_destroy)                                                                    \
    CALL(cairo_surface_finish)                                                                     \
    CALL(cairo_surface_status)                                                                     \
    CALL(cairo_translate)                                                                          \
    CALL(g_object_unref)                                                                           \
    CALL(pango_attr_font_features_new)                                                             \
    CALL(pango_attr_list_insert)                                                                   \
    CALL(pango_attr_list_new)                                                                      \
    CALL(pango_attr_list_unref)                                                                    \
    CALL(pango_cairo_context_set_font_options)                                                     \
    CALL(pango_cairo_font_map_new)                                                                 \
    CALL(pango_cairo_show_layout_line)                                                             \
    CALL(pango_context_set_language)                                                               \
    CALL(pango_context_set_round_glyph_positions)                                                  \
    CALL(pango_font_description_free)                                                              \
    CALL(pango_font_description_from_string)                                                       \
    CALL(pango_font_description_set_absolute_size)                                                 \
    CALL(pango_font_description_set_weight)                                                        \
    CALL(pango_font_map_create_context)                                                            \
    CALL(pango_language_from_string)                                                               \
    CALL(pango_layout_get_line_readonly)                                                           \
    CALL(pango_layout_get_size)                                                                    \
    CALL(pango_layout_new)                                                                         \
    CALL(pango_layout_set_attributes)                                                              \
    CALL(pango_layout_set_font_description)                                                        \
    CALL(pango_layout_set_single_paragraph_mode)                                                   \
    CALL(pango_layout_set_text)

typedef struct {
#define DECLARE_CALL(name) __typeof__(name) *(name);
    PANGOCAIRO_CALLS(DECLARE_CALL)
#undef DECLARE_CALL
} Pangocairo;

/* Any thread may call it. The result is static. */
const Pangocairo *pangocairo_load(Error *error);

#endif
