/* Objects as strings, for `save`, `restore` and `parallel`. Large strings are read where they lie.
 */
#include "core/store/codec.h"
#include "core/value/text.h"
#include "lua/bridge.h"
#include "polya/file.h"

static polya_status list_functions(const polya_table *found, polya_table *encoded)
{
    POLYA_OWNED polya_table *names = polya_table_new(found->field_count);
    POLYA_OWNED polya_table *functions = polya_table_new(found->field_count);
    POLYA_NEED(names && functions);
    for (size_t i = 0; i < found->field_count; i++) {
        names->items[i] = polya_value_retain(found->fields[i].key);
        functions->items[i] = polya_value_retain(found->fields[i].value);
    }
    POLYA_TRY(polya_table_give(encoded, "names", POLYA_STEAL(names)));
    return polya_table_give(encoded, "functions", POLYA_STEAL(functions));
}

static polya_status encode_argument(lua_State *L, polya_value *result)
{
    POLYA_OWNED_VALUE object = {};
    POLYA_OWNED polya_table *found = polya_table_new(0);
    polya_text *bytes;
    POLYA_NEED(found);
    POLYA_TRY(polya_lua_read(L, 1, &object));
    POLYA_TRY(polya_give(result, polya_table_new(0)));
    POLYA_TRY(polya_encode(object, found, &bytes));
    POLYA_TRY(polya_table_give(result->object, "bytes", bytes));
    return list_functions(found, result->object);
}

/* encode(object): its `bytes`, with the `functions` that they leave out and their `names`. */
static int encode(lua_State *L)
{
    polya_value result = {};
    const polya_status status = encode_argument(L, &result);
    return polya_lua_return(L, status, result);
}

static polya_status decode_part(lua_State *L, const char *bytes, size_t length, polya_value *result)
{
    static const polya_param list = {"functions", .accepts = POLYA_TABLE};
    POLYA_OWNED_VALUE given = {};
    POLYA_OWNED_VALUE functions = {};
    POLYA_TRY(polya_lua_read(L, 2, &given));
    POLYA_TRY(polya_check(&list, given, &functions));
    return polya_decode(bytes, length, functions.object, result);
}

/* decode(bytes, functions [, first, length]): the object in the string, or in that part of it. */
static int decode(lua_State *L)
{
    size_t size;
    const char *bytes = luaL_checklstring(L, 1, &size);
    const size_t skipped = (size_t)luaL_optinteger(L, 3, 1) - 1;
    const size_t length = (size_t)luaL_optinteger(L, 4, (lua_Integer)size);
    luaL_argcheck(L, skipped <= size && length <= size - skipped, 4, "out of range");
    polya_value result = {};
    const polya_status status = decode_part(L, bytes + skipped, length, &result);
    return polya_lua_return(L, status, result);
}

/* checksum(bytes): eight bytes that change if these do. */
static int checksum(lua_State *L)
{
    size_t length;
    const char *bytes = luaL_checklstring(L, 1, &length);
    const uint64_t hash = polya_hash_bytes(bytes, length);
    lua_pushlstring(L, (const char *)&hash, sizeof hash);
    return 1;
}

static polya_status write_arguments(FILE *out, void *L)
{
    enum { PIECE = 1 << 22 };
    for (int index = 2; index <= lua_gettop(L); index++) {
        size_t length;
        const char *bytes = lua_tolstring(L, index, &length);
        for (size_t done = 0; done < length; done += PIECE) {
            POLYA_TRY(polya_poll((double)done, (double)length));
            fwrite(bytes + done, 1, length - done < PIECE ? length - done : PIECE, out);
        }
    }
    return POLYA_OK;
}

/* write_strings(path, ...): replaces the file atomically. */
static int write_strings(lua_State *L)
{
    const char *path = luaL_checkstring(L, 1);
    for (int index = 2; index <= lua_gettop(L); index++)
        luaL_checktype(L, index, LUA_TSTRING);
    return polya_lua_return(L, polya_write_file(path, write_arguments, L), (polya_value){});
}

static const luaL_Reg functions[] = {
    {"encode", encode},     {"decode", decode},
    {"checksum", checksum}, {"write_strings", write_strings},
    {nullptr, nullptr},
};

POLYA_LUA_FUNCTIONS(functions);
