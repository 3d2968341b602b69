/* The elements of fields, whatever their type. */
#include "chain.h"

#include <string.h>

enum { HUGE_MAGNITUDE = 1 << 20 };

ae_index ae_field_get(const AeField *field, const void *elements, ae_index at)
{
    bool is_signed = field->flags & AE_FIELD_SIGNED;
    const char *element = (const char *)elements + at * field->bytes;
    if (field->bytes == sizeof(int8_t))
        return is_signed ? AE_AT(int8_t, element, 0) : (ae_index)AE_AT(uint8_t, element, 0);
    if (field->bytes == sizeof(int16_t))
        return is_signed ? AE_AT(int16_t, element, 0) : (ae_index)AE_AT(uint16_t, element, 0);
    if (field->bytes == sizeof(int32_t))
        return is_signed ? AE_AT(int32_t, element, 0) : (ae_index)AE_AT(uint32_t, element, 0);
    int64_t value;
    memcpy(&value, element, sizeof value);
    return is_signed || value >= 0 ? value : INT64_MAX;
}

void ae_field_put(const AeField *field, void *elements, ae_index at, ae_index value)
{
    char *element = (char *)elements + at * field->bytes;
    if (field->bytes == sizeof(int8_t))
        AE_AT(uint8_t, element, 0) = (uint8_t)value;
    else if (field->bytes == sizeof(int16_t))
        AE_AT(uint16_t, element, 0) = (uint16_t)value;
    else if (field->bytes == sizeof(int32_t))
        AE_AT(uint32_t, element, 0) = (uint32_t)value;
    else
        memcpy(element, &value, sizeof value);
}

ae_index ae_field_magnitude(const AeField *field, const void *elements, ae_index count)
{
    ae_index least = 0, greatest = 0;
    for (ae_index at = 0; at < count; at++) {
        ae_index value = ae_field_get(field, elements, at);
        least = ae_min(least, value);
        greatest = ae_max(greatest, value);
    }
    return ae_max(ae_min(greatest, HUGE_MAGNITUDE), -ae_max(least, -HUGE_MAGNITUDE));
}

/* A box too large for any PE counts as just that. */
ae_index ae_table_elements(const AeArray *array)
{
    ae_index count = 1;
    for (int d = 0; d < array->rank; d++) {
        ae_index length = ae_max(array->dimensions[d].last - array->dimensions[d].first + 1, 0);
        count = ae_min(count * ae_min(length, AE_PE_BYTES), AE_PE_BYTES);
    }
    return count;
}

void ae_table_copy(const AeArray *array, char *dense)
{
    for (ae_index at = 0, count = ae_table_elements(array); at < count; at++) {
        ae_index offset = array->offset, rest = at;
        for (int d = array->rank; d-- > 0;) {
            const AeDimension *dimension = &array->dimensions[d];
            ae_index length = dimension->last - dimension->first + 1;
            offset += (dimension->first + rest % length) * dimension->stride;
            rest /= length;
        }
        memcpy(dense + at * array->bytes, AE_ADDRESS(array->base, offset), array->bytes);
    }
}
