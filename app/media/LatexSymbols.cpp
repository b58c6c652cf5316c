#include "app/media/LatexSymbols.h"

#include <QStringList>

#include <map>

namespace tensorscope {

namespace {

using Role = LatexSymbol::Role;

const std::map<QString, LatexSymbol>& latexSymbols()
{
    static const auto symbols = [] {
        std::map<QString, LatexSymbol> table;
        // Each word is a command, with its glyph after a colon unless it is written as it is named.
        const auto add = [&](Role role, const QString& words, bool areLetters = false) {
            for (const auto& word : words.split(' '))
                table[word.section(':', 0, 0)] = {word.contains(':') ? word.section(':', 1) : word, role, areLetters};
        };
        add(Role::Ordinary,
            "alpha:α beta:β gamma:γ delta:δ epsilon:ϵ varepsilon:ε zeta:ζ eta:η theta:θ vartheta:ϑ iota:ι kappa:κ "
            "lambda:λ mu:μ nu:ν xi:ξ pi:π rho:ρ varrho:ϱ sigma:σ tau:τ upsilon:υ phi:ϕ varphi:φ chi:χ psi:ψ omega:ω "
            "partial:∂ ell:ℓ",
            true);
        add(Role::Ordinary,
            "Gamma:Γ Delta:Δ Theta:Θ Lambda:Λ Xi:Ξ Pi:Π Sigma:Σ Upsilon:Υ Phi:Φ Psi:Ψ Omega:Ω nabla:∇ infty:∞ top:⊤ "
            "intercal:⊤ bot:⊥ prime:′ forall:∀ exists:∃ emptyset:∅ neg:¬ dagger:† dots:… ldots:… cdots:⋯ vdots:⋮ "
            "ddots:⋱ |:‖ Vert:‖ rVert:‖ vert:| rvert:| } rbrace:} rangle:⟩ rfloor:⌋ rceil:⌉ % $ & # _ backslash:\\");
        add(Role::Opening, "{ lbrace:{ langle:⟨ lfloor:⌊ lceil:⌈ lVert:‖ lvert:|");
        add(Role::Binary,
            "cdot:⋅ times:× div:÷ pm:± mp:∓ odot:⊙ otimes:⊗ oplus:⊕ oslash:⊘ circ:∘ ast:∗ star:⋆ bullet:∙ cup:∪ cap:∩ "
            "setminus:∖ wedge:∧ land:∧ vee:∨ lor:∨ bmod:mod");
        add(Role::Relation,
            "le:≤ leq:≤ ge:≥ geq:≥ ne:≠ neq:≠ lt:< gt:> ll:≪ gg:≫ approx:≈ sim:∼ simeq:≃ equiv:≡ propto:∝ in:∈ notin:∉ "
            "subset:⊂ subseteq:⊆ to:→ rightarrow:→ longrightarrow:⟶ gets:← leftarrow:← leftrightarrow:↔ Rightarrow:⇒ "
            "implies:⟹ Leftarrow:⇐ Leftrightarrow:⇔ iff:⟺ mapsto:↦ mid:| parallel:∥ perp:⊥ coloneqq:≔ triangleq:≜");
        add(Role::Punctuation, "colon::");
        add(Role::Function, "exp log ln lg sin cos tan sinh cosh tanh arcsin arccos arctan det dim arg Pr");
        add(Role::Limited, "max min argmax argmin lim sup inf");
        add(Role::Large, "sum:∑ prod:∏ int:∫ bigcup:⋃ bigcap:⋂");
        return table;
    }();
    return symbols;
}

/// Unicode had some letters of each alphabet before the rest, and left holes for them.
QString letterOfAlphabet(QChar capital, char32_t first, QStringView early, QStringView earlyForms)
{
    if (const auto index = early.indexOf(capital); index >= 0)
        return earlyForms[index];
    const char32_t letter = first + capital.unicode() - 'A';
    return QString::fromUcs4(&letter, 1);
}

} // namespace

std::optional<LatexSymbol> latexSymbolNamed(const QString& command)
{
    const auto found = latexSymbols().find(command);
    return found != latexSymbols().end() ? std::optional(found->second) : std::nullopt;
}

LatexSymbol latexSymbolOf(QChar character)
{
    if (character == '-' || character == '*')
        return {character == '-' ? "−" : "∗", Role::Binary};
    const auto isAmong = [&](QStringView signs) { return signs.contains(character); };
    const auto role = isAmong(u"+−×·@") ? Role::Binary
        : isAmong(u"=<>:≤≥≠≈→←")        ? Role::Relation
        : isAmong(u"([")                ? Role::Opening
        : isAmong(u",;")                ? Role::Punctuation
                                        : Role::Ordinary;
    return {character, role, character.isLetter()};
}

QString blackboardLetter(QChar capital)
{
    return letterOfAlphabet(capital, U'𝔸', u"CHNPQRZ", u"ℂℍℕℙℚℝℤ");
}

QString calligraphicLetter(QChar capital)
{
    return letterOfAlphabet(capital, U'𝒜', u"BEFHILMR", u"ℬℰℱℋℐℒℳℛ");
}

} // namespace tensorscope
