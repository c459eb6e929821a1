// The security claims of the Counter Chain and Double DES papers.

#include <fmt/core.h>

#include "coordinator/analysis/audit/mode_checks.hpp"
#include "coordinator/analysis/audit/pattern_checks.hpp"
#include "coordinator/experiment/security/security_evidence.hpp"

namespace counterchain {

void judge_counter_chain(SecurityEvidence& evidence) {
  using audit::message_blocks;
  constexpr unsigned processes = 8;
  const audit::Subject subject = evidence.subject({"aes-128", "cc", "none", processes});
  const audit::ModeBehaviour cc = audit::behaviour_of(subject);
  const audit::ModeBehaviour cbc = audit::behaviour_of(evidence.subject({"aes-128", "cbc"}));
  const audit::ModeBehaviour ccm = audit::behaviour_of(evidence.subject({"aes-128", "ccm"}));

  evidence.claims = {
      {.claim = "Counter Chain authenticates the whole message, as CCM does",
       .reported = "its MAC is an authentication code for the whole message (sections 3 and 4)",
       .observed = fmt::format("cc caught {} of {} flipped bits, and ccm {} of {}", cc.flips_caught,
                               cc.flips, ccm.flips_caught, ccm.flips),
       .rule = fmt::format("holds if every flip is caught, with one bit flipped in each block in "
                           "turn of a message of {} blocks and {} processes",
                           message_blocks, processes),
       .verdict = holds_if(cc.flips_caught == cc.flips),
       .note = "The MAC is computed from each process's last ciphertext block, which a change to "
               "any other block leaves as it was. The paper's second phase of verification has no "
               "further value to compare against, so it is not run. Sealed files have a tag of "
               "their own."},
      judged_by(
          {audit::repeated_blocks(subject)},
          {.claim = "Counter Chain encrypts equal blocks differently",
           .reported = "repeated plaintext blocks give different ciphertext (section 3)",
           .rule = "holds if a constant plaintext repeats no more blocks than chance allows"}),
      {.claim = "Counter Chain gives a repeated message a new ciphertext",
       .reported = "it does, and CBC with a constant IV does not (section 4)",
       .observed =
           fmt::format("given a new counter or IV, {} of {} blocks changed in cc, and {} in cbc",
                       cc.blocks_fresh, message_blocks, cbc.blocks_fresh),
       .rule = "holds if every block changes",
       .verdict = holds_if(cc.blocks_fresh == message_blocks),
       .note = "The check supplies both, and does not test how they are drawn. CBC, used as its "
               "standard requires, also takes a new IV for each message."},
      {.claim = "Each Counter Chain block depends on all before it in its process",
       .reported = "there is chain dependency within a process (section 3)",
       .observed = fmt::format("changing the first of {} blocks changed {}, with {} processes",
                               message_blocks, cc.blocks_chained, processes),
       .rule = "holds if exactly one process's blocks change",
       .verdict = holds_if(cc.blocks_chained == divide_rounding_up(message_blocks, processes))},
      refuted({.claim = "Counter Chain resists padding oracles",
               .reported = "its concealed, unique IV makes it resistant (section 4)",
               .observed = "by argument, a changed message still reaches the padding check",
               .rule = "the last block decrypts through the ciphertext block before it, which the "
                       "MAC does not cover; whether the padding is then accepted depends on the "
                       "plaintext, whatever the IV",
               .note = "A sealed file's tag is checked before any padding."})};
  evidence.blocks = {audit::compare_modes(subject), std::string(audit::modes_key)};
}

void judge_double_des(SecurityEvidence& evidence) {
  evidence.claims = {refuted(
      {.claim = "Double DES keeps data confidential",
       .reported = "it is given as a cipher that offers confidentiality (introduction)",
       .observed = "by argument, its 112 key bits cost about 2^57 operations to find",
       .rule = "with a few known blocks, encrypting under every first key and decrypting under "
               "every second meets in the middle, for 2 × 2^56 operations and a table of 2^56 "
               "entries; less memory costs more time",
       .note = "The paper is about speed, and offers no analysis of security."})};
}

}  // namespace counterchain
