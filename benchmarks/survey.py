"""Do survey answers harm the ranking of mail? The answers are simulated, from later mail."""

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

from benchmarks import data
from penchant_filters.mail.scoring import mail_bags, mail_evidence
from penchant_profiles.formats.mail import read_mail
from penchant_profiles.model.answers import IRRELEVANT, Answer, Side
from penchant_profiles.model.judgments import adjusted
from penchant_profiles.model.term_model import Tally, salience, term_model
from penchant_profiles.model.usage import estimate
from penchant_profiles.text.analyser import vector_of
from penchant_profiles.text.background import general_background
from penchant_profiles.text.bags import Run, bags_of

TOP = 20


def measure(mailbox):
    """For each way of answering, one row per person. The model is of the mail before the cut. The
    answers are of the first half of the mail after it, and the second half is ranked."""
    labels, mails = data.labels(mailbox), list(map(read_mail, data.messages(mailbox)))
    vectors = list(map(vector_of, mails))
    cut = labels["first_after_cut"]
    middle = (cut + len(mails)) // 2
    everyone, background = bags_of(Run.of(vectors[:cut])), general_background("en")
    results, random = {}, np.random.default_rng(0)
    for person in labels["people"]:
        numbers = [n for n in person["test_pos"] + person["test_neg"] if n >= middle]
        is_answered = np.isin(numbers, person["test_pos"])
        address = mails[person["own"][0]].author.address
        later = [vectors[n] for n in range(cut, middle) if mails[n].author.address == address]
        if not later or not is_answered.any():
            continue
        own = {n: vectors[n] for n in person["own"] if n < cut}
        usage = estimate(own, mail=own, written={n: mails[n].written or 0 for n in own})
        tally = Tally(usage.ids)
        tally.add(everyone)
        rows = np.argsort(-salience(usage, background))[:TOP]
        terms = [tuple(usage.words[row, : usage.lengths[row]].tolist()) for row in rows]
        answers = simulated(usage, rows, later, term_model(usage, background, tally, tally))
        results.setdefault("relevant", []).append([np.mean([a.is_relevant for a in answers])])
        bags = mail_bags([vectors[n] for n in numbers])
        for name, given in (
            ("no answers", []),
            ("simulated answers", answers),
            ("the same, shuffled", random.permutation(answers)),
        ):
            judged = adjusted(usage, dict(zip(terms, given, strict=False)))
            scores = mail_evidence(bags, term_model(judged, background, tally, tally)).totals
            row = roc_auc_score(is_answered, scores), average_precision_score(is_answered, scores)
            results.setdefault(name, []).append(row)
    return results


def simulated(usage, rows, later, model):
    """A term is relevant if the person goes on to use it, and the more specific the rarer it is."""
    used = set(bags_of(Run.of(later)).ids.tolist())
    rarity = np.clip(np.round(-np.log10(model.in_mail[rows])) - 1, 1, 5).astype(int)
    return [
        Answer(specificity, Side.BOTH) if term in used else IRRELEVANT
        for term, specificity in zip(usage.ids[rows].tolist(), rarity.tolist(), strict=True)
    ]


def main():
    boxes = list(map(measure, data.MAILBOXES))
    results = {name: np.concatenate([box[name] for box in boxes]) for name in boxes[0]}
    relevant = results.pop("relevant")
    print(f"{len(relevant)} people; {relevant.mean():.0%} of their terms relevant")
    for name, rows in results.items():
        changes = rows - results["no answers"]
        margins = 1.96 * changes.std(axis=0, ddof=1) / np.sqrt(len(rows))
        cells = zip(("AUC", "av. precision"), rows.mean(0), changes.mean(0), margins, strict=True)
        print(f"{name:20}", *("{} {:.3f} ({:+.4f} ± {:.4f})".format(*cell) for cell in cells))
    harm = results["simulated answers"] - results["no answers"]
    data.check_floor("the change in AUC", harm[:, 0].mean(), -0.005)


if __name__ == "__main__":
    main()
