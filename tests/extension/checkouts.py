"""Checkout pages, each built as one family of shops builds them, with what they say. All are fictional."""

CARD = "<input name=cardnumber aria-label='Card number'>"
PICTURE = "<img alt='' style='display:block;width:60px;height:60px'>"
HIDDEN = "style='position:absolute;width:1px;height:1px;overflow:hidden'"

# name: (markup, total, items, address, payment, renewal)
CHECKOUTS = {
    "a table with a form, and a billing address that is shipped to": (
        """<form><h3>Billing details</h3>
        <label>First name <input name=billing_first_name value=Ada></label>
        <label>Street address <input name=billing_address_1 value="4 Mill Row"></label>
        <label>Town <input name=billing_city value=Leeds></label>
        <label>Postcode <input name=billing_postcode value="LS1 4AB"></label>
        <label>Email address <input name=billing_email value=ada@example.test></label>
        <h3><label><input type=checkbox name=ship_elsewhere> Ship to a different address?</label></h3>
        <div hidden><input name=shipping_address_1 value="1 Old Road"></div>
        <h3>Your order</h3><table><thead><tr><th>Product<th>Subtotal<tbody>
        <tr><td>Hoodie&nbsp;<strong>×&nbsp;2</strong><td><bdi><span>£</span>90.00</bdi>
        <tr><td>The Tax Collector <strong>× 1</strong><dl><dt>Size:<dd>42</dl><td>£18.00
        <tfoot><tr><th>Subtotal<td>£108.00<tr><th>Shipping<td><ul>
        <li><input type=radio name=ship id=a checked><label for=a>Flat rate: £5.00</label>
        <li><input type=radio name=ship id=b><label for=b>Courier: £9.00</label></ul>
        <tr><th>Total<td><strong>£113.00</strong> <small>(includes £18.83 VAT)</small></table>
        <ul><li><input type=radio name=payment_method id=c><label for=c>Bank transfer</label>
        <li><input type=radio name=payment_method id=d checked><label for=d>Cash on delivery</label></ul></form>""",
        "£113.00",
        ["2 × Hoodie", "1 × The Tax Collector"],
        "Ada, 4 Mill Row, Leeds, LS1 4AB",
        "Cash on delivery",
        "",
    ),
    "boxes with badges, and things on offer below": (
        f"""<style>[role=row] {{display:flex}}</style>
        <div><div role=row><div>Contact</div><div>ada@example.test</div><a href=#>Change</a></div>
        <div role=row><div>Ship to</div><div><address>9 Pier St, Salem MA 01970, United States</address></div>
        <a href=#>Change</a></div><div role=row><div>Method</div><div>Economy · $4.90</div></div></div>
        <aside><div><div role=row><div><img alt=""><div><span {HIDDEN}>Quantity</span>3</div></div>
        <div><p>Linen napkin</p><p>Sage / Large</p></div><div><s>$36.00</s> <span>$27.00</span></div></div>
        <div role=row><div><img alt=""><div>1</div></div><div><p>Oak tray</p></div><div>$40.00</div></div></div>
        <div><div role=row><div>Subtotal · 4 items</div><div>$67.00</div></div>
        <div role=row><div>Shipping</div><div>$4.90</div></div>
        <div role=row><div>Total</div><div style=display:flex><abbr>USD</abbr><b>$71.90</b></div></div></div>
        <h3>You may also like</h3><div><p>Candle</p><p>$12.00</p><button>Add</button></div></aside>""",
        "US$71.90",
        ["3 × Linen napkin", "1 × Oak tray"],
        "9 Pier St, Salem MA 01970, United States",
        "",
        "",
    ),
    "the summary first, and prices in pieces": (
        f"""<div><h3>Order Summary</h3><table><tr><td>Items (2):<td>$99.98<tr><td>Shipping &amp; handling:<td>$0.00
        <tr><td>Order total:<td>$99.98</table></div>
        <div><h2>Delivering to Ada Example</h2><p>70 Elm Ave, Dayton, OH, 45402</p><a href=#>Change</a></div>
        <div><h2>Billing address</h2><p>1 Other St, Akron, OH, 44301</p></div>
        <div><h2>Paying with Visa 4242</h2></div>
        <div><h2>Arriving tomorrow</h2><div><img alt=""><div><div>USB-C dock, 7 in 1</div>
        <div><span {HIDDEN}>$49.99</span><span>$49<sup>99</sup></span></div><div>Sold by Docks Ltd</div>
        <label>Quantity: <select name=q><option>1<option selected>2</select></label></div></div></div>""",
        "$99.98",
        ["2 × USB-C dock, 7 in 1"],
        "Ada Example, 70 Elm Ave, Dayton, OH, 45402",
        "Visa 4242",
        "",
    ),
    "sums set to the right of their captions, between boxes of offers": (
        """<style>.bill div div {float:right} .bill > div {clear:both}</style>
        <div><h3>New</h3><ul><li><a href=#>Kettle</a> <p>$9.00</p><li><a href=#>Mug</a> <p>$4.00</p></ul></div>
        <div><div class=bill><div><div>$30.00</div><div>Sub-Total:</div></div>
        <div><div>$5.00</div><div>Flat rate:</div></div><div><div>$35.00</div><div>Total:</div></div></div></div>
        <div style=clear:both><div><h3><a href=#>Shopping Cart [more]</a></h3>
        <ul><li>2 x <a href=#>Oak tray</a></ul><div>$30.00</div></div>
        <div><h3>Offers</h3><ul><li><a href=#>Stool</a> <p>$13.00</p></ul></div></div>""",
        "$35.00",
        ["2 × Oak tray"],
        "",
        "",
        "",
    ),
    "a list with no quantities, and a discount": (
        f"""<h4>Your cart <span>3</span></h4><ul>
        <li><div><h6>Desk lamp</h6><small>Brass</small></div><span>$12</span>
        <li><div><h6>Bulb</h6><small>Warm white</small></div><span>$8</span>
        <li><div><h6>Welcome offer</h6><small>HELLO</small></div><span>−$5</span>
        <li><span>Total (USD)</span> <strong>$15</strong></ul>
        <form><h4>Billing address</h4><label>Address <input id=address value="3 Bay Rd"></label>
        <label>Zip <input id=zip value=94110></label>{CARD}</form>""",
        "$15.00",
        ["Desk lamp", "Bulb"],
        "",
        "",
        "",
    ),
    "Chinese, with a choice of addresses": (
        """<div><h2>确认收货地址</h2><div><h3>收货地址</h3><ul>
        <li><label><input type=radio name=a>北京市朝阳区示例路1号 张三</label>
        <li><label><input type=radio name=a checked>上海市徐汇区样本街88号 李四</label></ul></div></div>
        <div><h3>支付方式</h3><label><input type=radio name=t checked>支付宝</label>
        <label><input type=radio name=t>微信</label></div>
        <div><div><div><a href=/1>龙井茶 250g</a></div><div>¥6000.00</div><div>x2</div></div></div>
        <div><p>运费：¥0.00</p><p>合计 <b>¥1.2万</b></p></div>""",
        "¥12,000",
        ["2 × 龙井茶 250g"],
        "上海市徐汇区样本街88号 李四",
        "支付宝",
        "",
    ),
    "German, with both addresses and a total after the sum": (
        """<div style=display:flex><div><b>Rechnungsadresse</b><p>Erika Muster<br>Amtsweg 2<br>10115 Berlin</p></div>
        <div><b>Lieferadresse</b><p>Max Muster<br>Am Hang 7<br>79098 Freiburg</p></div>
        <div><b>Zahlungsart</b><p>Lastschrift</p></div></div>
        <table><tr><th>Pos.<th>Artikel<th>Anzahl<th>Einzelpreis<th>Summe
        <tr><td>1<td>Kaffee, 1 kg<td>3<td>14,00 €<td>42,00 €<tr><td>2<td>Filter<td>1<td>3,50 €<td>3,50 €</table>
        <dl><dt>Summe<dd>45,50 €<dt>DHL<dd>4,90 €<dt>Alles zusammen<dd>50,40 €</dl>""",
        "€50.40",
        ["3 × Kaffee, 1 kg", "1 × Filter"],
        "Max Muster, Am Hang 7, 79098 Freiburg",
        "Lastschrift",
        "",
    ),
    "a subscription in a flat list": (
        """<dl><dt>Pro plan<dd>€9.00<dt>Extra seat<dd>€3.00<dt>VAT<dd>€2.28<dt>Total due today<dd>€14.28</dl>
        <p>Renews at €14.28 per month until you cancel.</p><p>Card ending in 4242</p>
        <label><input type=checkbox>Send me the monthly newsletter</label>
        <footer><address>Seller Ltd, 1 Works Rd, 12345 Town</address></footer>""",
        "€14.28",
        ["Pro plan", "Extra seat"],
        "",
        "Card ending in 4242",
        "Renews at €14.28 per month until you cancel.",
    ),
    "a grid with no box around a row, and an address with misleading words": (
        """<div style="display:grid;grid-template-columns:1fr 1fr 1fr"><span>Savon</span><span>Qté : 3</span>
        <span>12,00 €</span><span>Bougie</span><span>Qté : 1</span><span>20,00 €</span></div><p>Total TTC 32,00 €</p>
        <div><h3>Shipping address <a href=/e style=float:right>(Edit)</a></h3><ul><li>Name: Bill Day
        <li>Street: 3 Due West Road<li>Town: 44000 Nantes<li>Phone: 06****1234</ul></div>""",
        "€32.00",
        ["3 × Savon", "1 × Bougie"],
        "Bill Day, 3 Due West Road, 44000 Nantes",
        "",
        "",
    ),
    "Japanese, with the price, the count and the sum in one line": (
        """<ul><li><p>抹茶</p><p>￥1,320 × 2 <span>小計：￥2,640</span></p></ul><div>合計<span>￥2,640</span></div>
        <div><h2>お届け先</h2><p>〒530-0001 大阪府大阪市北区見本1-2-3</p></div>
        <div><h2>お支払方法</h2><p>代金引換</p></div>""",
        "¥2,640",
        ["2 × 抹茶"],
        "〒530-0001 大阪府大阪市北区見本1-2-3",
        "代金引換",
        "",
    ),
    "a table of roles with unseen heads, a gift card, a drawn menu and an advert": (
        f"""<div role=table><div role=row><div role=columnheader>Product image</div>
        <div role=columnheader>Quantity</div></div>
        <div role=row><div role=cell>{PICTURE}</div><div role=cell><p>Desk</p></div>
        <div role=cell><div>1</div><ul><li>1<li>2<li>3<li>4<li>5</ul></div><div role=cell>€480.00</div></div></div>
        <div><div>Gift Card</div><div>€0.00</div></div><div><div>Order total</div><div>€480.00</div></div>
        <p>With Pay Later you pay €40.00 a month</p>
        <div><h2>Ship to</h2><div>4 Mill Row, LS1 4AB <span>▾</span></div></div>""",
        "€480.00",
        ["1 × Desk"],
        "4 Mill Row, LS1 4AB",
        "",
        "",
    ),
    "a language with no word list, where only pictures tell things from charges": (
        f"""<div><div>{PICTURE}<p>Ullarpeysa</p><p>9.000 kr.</p></div><div><p>Vörur</p><p>9.000 kr.</p></div>
        <div><p>Sending</p><p>990 kr.</p></div><div><p>Samtals</p><p><b>9.990 kr.</b></p></div></div>""",
        "9,990.00 kr",
        ["Ullarpeysa"],
        "",
        "",
        "",
    ),
    "a first payment, and another each month": (
        "<dl><dt>Total today<dd>$240<dt>Total per month after that<dd>$20</dl>",
        "$240.00",
        [],
        "",
        "",
        "Total per month after that $20",
    ),
    "a title that is a number": (
        "<table><tr><th>Item<th>Qty<th>Price<tr><td>1984<td>1<td>£9.00<tr><td>Total<td><td>£9.00</table>",
        "£9.00",
        ["1 × 1984"],
        "",
        "",
        "",
    ),
    "an address book with nothing chosen": (
        """<div><h2>Shipping address</h2><div><address>Ada<br>1 First St<br>11111 Town</address>
        <button>Ship here</button></div><div><address>Bo<br>2 Second St<br>22222 Town</address></div></div>
        <div><h2>Delivery</h2><p>3 to 5 working days, from 2027</p></div>
        <p>Tea €5.00</p><p>Total €5.00</p><p>or €1/mo with credit</p>""",
        "€5.00",
        ["Tea"],
        "",
        "",
        "",
    ),
}

# markup: the amount, or None for unknown
TOTALS = {
    "<p>The price for membership is <b>$25.00</b> now and then <b>$9.00 per Month</b>.": "$25.00",
    "<p>$1 today, then $99/year": "$1.00",
    "<p>Silver: $1 now, then $9/month<p>Gold: $2 now, then $19/month": None,
    "<h4>Order summary</h4><p>Course: Bees<p>Terms: $149.00": "$149.00",
    "<h4>Order summary</h4><p>Bees: $149.00<p>Hive: $20.00": None,
    "<h4>Summary</h4><p>The firm lost $149.00": None,
    "<p>Was $30.00, $25.00 now": None,
    "Total $49<sup>99</sup>": "$49.99",
    "Total $49<span style='font-size:60%'>99</span>": "$49.99",
    "Total <div style=display:flex><i>$</i><b>49</b><small>99</small></div>": "$49.99",
    "Total <div style=display:flex><b>49</b><b>,99</b><b>€</b></div>": "€49.99",
    "Gesamt 1.249<sup>99</sup> €": "€1,249.99",
    "Total 49<sup>€99</sup>": "€49.99",
    "Total $49<sup>1</sup>": "$49.00",
    "Total $49.50<sup>12</sup>": "$49.50",
    "Total <del>€50.00</del> €41.50": "€41.50",
    "Total €41.50 <s>€50.00</s>": "€41.50",
    "<div>Total</div><div style=text-decoration:line-through><b>€50.00</b></div><div>€41.50</div>": "€41.50",
    "<div>Total</div><div class=struck-by-a-picture>€50.00</div><div>€41.50</div>": None,
    "<div><div>Total <small>(Inclusive of tax $4.50)</small></div><div>$114.50</div></div>": "$114.50",
    "<div><h4>Total</h4><p>(Inclusive of tax <span>$4.50</span>)</p></div><div>$114.50</div>": "$114.50",
    "<p>Total $86.09</p><div><h3>Boots</h3><p>Total $71.98</p></div>": "$86.09",
    "<table><tr><td>Order total<td>$150<tr><td>Gift card<td>- $65<tr><td>Left to pay<td>$85</table>": "$85.00",
    "<p>Tea $5.00</p><p>Pot $20.00</p><p>Total $0.00</p>": "$25.00",
    "<header>Cart total: $0.00</header><p>Tea $5.00</p>": None,
    "Total <abbr>BRL</abbr><b>R$ 79,90</b>": "79.90 BRL",
    "Total <span>$49</span><span>99</span>": "$49.99",
    "Total <div style=display:flex><div>$49</div><div>99</div></div>": "$49.99",
    "<span>Total</span><span>£27.99</span><span>1 item</span>": "£27.99",
    "<style>.a::before {content:'¥'}</style><p>实付</p><p class=a>640</p>": "¥640",
    "<style>.b::after {content:' €'}</style><p>Total <b class=b>64,50</b></p>": "€64.50",
    "Total €-20.00": None,
    "<p role=button aria-expanded=false>Overview €12.40<div hidden><p>Subtotal €9.00<p>Total €12.40</div>": "€12.40",
    "<p role=button aria-expanded=false>Basket €9.00<div hidden><p>Subtotal €9.00<p>Total €12.40</div>": None,
    "<h1>Desk</h1><p>€480.00</p><p>With Pay Later you pay €40.00 a month</p>": None,
    "Total <abbr>IDR</abbr><b>Rp 35.400</b>": "35,400 IDR",
    "Total <span><i>$</i>423<span>99</span></span>": "$423.99",
    "<p>Summa 4 090:-</p>": "4,090.00 kr",
    "<p>Subtotal €9.00</p><p>Total VAT included €9.00</p>": "€9.00",
    "<p>Total £249.00</p><p>Representative example: a credit of £499.00, repaid in 36 equal sums at a fixed rate over"
    " three years. Total amount payable £593.28</p>": "£249.00",
    "<div style='display:flex;flex-direction:row-reverse'><b>$12.00</b><b>Total</b></div><p>$90.00</p>": "$12.00",
    "<div>Итого</div><div>1 490 ₽</div>": "1,490.00 RUB",
    "<div>총 결제금액</div><div>35,400원</div>": "₩35,400",
    "Razem z dostawą 26,98 zł": "26.98 PLN",
    "<div>الإجمالي</div><div>١٢٠٫٥٠ ر.س</div>": "120.50 SAR",
    "<div class=order-total><span>Samtals</span> <span>Rp35.400</span></div>": "35,400 IDR",
    "合计 ¥1.2万": "¥12,000",
    "合计 ¥<b>1.2</b><small>万</small>": "¥12,000",
    "Total $1.2k": "$1,200.00",
    "Amount due $20.00 CAD": "20.00 CAD",
    "<p>Summe 39,00 £</p><p>Versand 4,00 £</p><p>Bestellsumme 43,00 £</p>": "£43.00",
    "<table><tr><td>Total<td>¥1200<td style=font-size:8px>10</table>": "¥1,200",
    "<table><tr><th>Subtotal<td>$10.00<tr><th>Total<td>$12.50<tr><th>Total savings<td>$2.00</table>": "$12.50",
    "<dl><dt>Order total<dd>£7.99<dt>Total<dd>£1.00</dl>": "£7.99",
    "<p>商品总价：¥100</p><p>实付款：<b>¥</b>88.00</p>": "¥88.00",
    "<p>小計 900円</p><p>合計（税込） 1,200円</p>": "JP¥1,200",
    "<p>Zwischensumme 9,00 €</p><p>Gesamtsumme 1.041,50 €</p>": "€1,041.50",
    "<p>Total TTC 1 041,50 €</p><p>Sous-total 9,00 €</p>": "€1,041.50",
    "<p>Total a pagar: 20,00 EUR</p>": "€20.00",
    "<p>Total: 3 results</p><p>Lantern, a novel in paperback $5.00</p>": None,
}
