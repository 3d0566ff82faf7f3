#pragma once

#include <CLI/CLI.hpp>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "tourney/cli/corpus_flags.hpp"
#include "tourney/retrieval/reports.hpp"
#include "tourney/retrieval/upkeep.hpp"
#include "tourney/study/definition.hpp"

namespace tourney::detail {

struct corpus_arguments {
  corpus_options options;
  corpus_additions additions;
  corpus_question question;
  std::vector<fs::path> landscapes;
  bool as_study = false;
};

inline void define_corpus(CLI::App& command, study_definition const& study) {
  auto const given = std::make_shared<corpus_arguments>();
  auto& [options, additions, question, landscapes, as_study] = *given;
  options.own_embedder = study.embedder;
  command.require_subcommand(1);

  auto const add = [&](char const* name, char const* help,
                       std::string const& example) -> CLI::App& {
    return *command.add_subcommand(name, help)
                ->footer("Example:\n  tourney corpus " + std::string(name) + " " + example);
  };
  auto const add_folder = [&](CLI::App& part) {
    part.add_option("DIR", given->options.folder, "The corpus")
        ->required()
        ->check([](std::string const& name) { return name.empty() ? "it is empty" : ""; });
  };
  auto const add_key = [&](CLI::App& part) {
    part.add_option("--key", given->additions.private_key,
                    "The private key that signs [your own, made on first use]")
        ->type_name("FILE");
  };

  auto& build = add("build", "Start or extend a corpus, as a new signed generation",
                    "corpus my_campaign landscapes/");
  build.alias("extend");
  add_folder(build);
  build
      .add_option("PATH", additions.sources,
                  "Campaigns, stores of tunings, landscapes, or folders of landscapes")
      ->required();
  build.add_option("--keep", additions.keep, "The fastest results to keep of each workload")
      ->check(CLI::Range(1, 1'000'000))
      ->capture_default_str();
  build.add_option("--gpu", additions.gpu, "The GPU of sources that name none")->type_name("MODEL");
  add_key(build);
  add_generation_flag(build, options, "The generation to extend [the newest]");
  add_embedder_flags(build, options);
  build.callback([given] { build_corpus(given->options, given->additions, std::cout); });

  auto& list = add("list", "Show a generation's workloads", "corpus");
  add_folder(list);
  add_generation_flag(list, options, "The generation to show [the newest]");
  add_corpus_key_flag(list, options);
  list.callback([given] { list_corpus(given->options, std::cout); });

  auto& query = add("query", "Show a lookup's tier and neighbours, and why",
                    "corpus softmax-4096x1024 --shape 2048x3000");
  add_folder(query);
  query.add_option("WORKLOAD", question.subject, "A landscape file, or an id in the corpus")
      ->required();
  query.add_option("--shape", question.extents, "Ask for this shape instead")
      ->type_name("AxB")
      ->delimiter('x')
      ->check(CLI::NonNegativeNumber.description(""))
      ->allow_extra_args(false);
  query.add_option("--gpu", question.gpu, "Ask for this GPU instead")->type_name("MODEL");
  query.add_option("--neighbours", question.neighbours, "How many to show")
      ->check(CLI::Range(1, 1000))
      ->capture_default_str();
  query.add_flag("--study", as_study, "Withhold the workload itself, as a study does");
  add_lookup_flags(query, options);
  query.callback([given] {
    given->options.in_study = given->as_study;
    explain_lookup(*open_corpus(given->options), given->question, std::cout);
  });

  auto& assess = add("assess", "Compare what a study would retrieve with each landscape's optimum",
                     "corpus landscapes/");
  add_folder(assess);
  assess.add_option("PATH", landscapes, "Landscapes, or folders of them")->required();
  add_lookup_flags(assess, options);
  assess.callback(
      [given] { assess_corpus(*open_corpus(given->options), given->landscapes, std::cout); });

  auto& keys = add("keys", "Make an Ed25519 key pair, or show one that exists", "~/keys/team");
  keys.add_option("FILE", additions.private_key,
                  "The private key; FILE.pub is its public half [your own]");
  keys.callback([given] { make_corpus_keys(given->additions.private_key, std::cout); });

  auto& sign = add("sign", "Verify every generation, sign it, and make your key the corpus's",
                   "corpus --key ~/keys/team");
  add_folder(sign);
  add_key(sign);
  add_corpus_key_flag(sign, options);
  sign.callback([given] { sign_corpus(given->options, given->additions.private_key, std::cout); });

  auto& verify = add("verify", "Check that every generation is there, and as it was signed",
                     "corpus --corpus-key team.pub");
  add_folder(verify);
  add_generation_flag(verify, options, "Check only this generation");
  add_corpus_key_flag(verify, options);
  verify.callback([given] { verify_corpus(given->options, std::cout); });
}

}  // namespace tourney::detail
