-- usage: polya tests/fuzz/seeds.lua FOLDER    Writes the fuzzers' starting inputs.
package.path = "tests/?.lua;" .. package.path
local check = require "check"
local core = require "polya.core"

core.make_folder(arg[1] .. "/restore")
for _, specimen in ipairs(require "specimens") do
  core.write_file(("%s/restore/%s"):format(arg[1], specimen.name),
    require "polya.store.writer"(specimen.make(), error))
end

core.make_folder(arg[1] .. "/csv")
for name, text in pairs {
  plain = check.read(polya.data "naegleria-aerobic.csv"),
  spreadsheet = '\xef\xbb\xbfTitle\r\n\r\nname;x;day\r\n'
    .. '"a ""b""";1,5;2024-01-31\r\n007;NA;2024-02-01T10:00\r\n',
} do
  core.write_file(("%s/csv/%s"):format(arg[1], name), "\0" .. text)
end
