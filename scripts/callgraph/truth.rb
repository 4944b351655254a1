# Writes the truth that score.py reads, from the calls that a program makes as it runs.
# Usage: FOLDER=lib TRUTH=truth.json ruby -r ./truth.rb PROGRAM
#
# A trace cannot refute a call that never ran, so `callers` has only the methods of which every line ran.
require "coverage"
require "json"
require "set"

folder = "#{File.realpath(ENV.fetch('FOLDER'))}/"
calls = Set.new
Coverage.start(lines: true, methods: true)

TracePoint.new(:call) do |event|
  next unless event.path.start_with?(folder)

  # A method written in C, such as Class#new, has the place of its caller.
  site = caller_locations(2, 1)&.first
  calls << [site.absolute_path, site.lineno, event.path, event.lineno] if site
end.enable

at_exit do
  methods = Coverage.peek_result.select { |path, _| path.start_with?(folder) }.flat_map do |path, covered|
    source = File.readlines(path)
    covered[:methods].filter_map do |(_, _, first, _, last, _), count|
      is_whole = count.positive? && !covered[:lines][(first - 1)...last].include?(0)
      { path: path, lines: first..last, is_whole: is_whole } if source[first - 1].match?(/\bdef\b/)
    end
  end
  around = ->(path, line) { methods.index { |method| method[:path] == path && method[:lines].cover?(line) } }
  pairs = calls.map { |call| call.each_slice(2).map { |path, line| around.call(path, line) } }
  File.write(ENV.fetch("TRUTH"), JSON.generate(
    functions: methods.map { |method| [method[:path].delete_prefix(folder), method[:lines].first] },
    calls: pairs.select(&:all?).uniq,
    callers: methods.each_index.select { |index| methods[index][:is_whole] }
  ))
end
